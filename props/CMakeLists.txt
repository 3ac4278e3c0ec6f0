file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clstress_props STATIC ${sources})
target_link_libraries(clstress_props PUBLIC clstress_core rapidcheck)
