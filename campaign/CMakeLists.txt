file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clstress_campaign STATIC ${sources})
target_link_libraries(clstress_campaign PUBLIC clstress_props clstress_reports)
set_source_files_properties(fuzzing.cpp PROPERTIES COMPILE_DEFINITIONS
  "CLSTRESS_LIBEXEC=\"${CMAKE_INSTALL_LIBEXECDIR}/clstress\";CLSTRESS_DATA=\"${CMAKE_INSTALL_DATADIR}/clstress\"")
