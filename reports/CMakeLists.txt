clstress_embed(runtime.c.in report.css)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clstress_reports STATIC ${sources})
target_link_libraries(clstress_reports PUBLIC clstress_core pugixml::static)
