file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clstress_triage STATIC ${sources})
target_link_libraries(clstress_triage PUBLIC clstress_core)
