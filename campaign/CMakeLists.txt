file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clstress_campaign STATIC ${sources})
target_link_libraries(clstress_campaign PUBLIC clstress_props clstress_reports clstress_triage)
target_compile_definitions(clstress_campaign PUBLIC
  CLSTRESS_LIBEXEC="${CMAKE_INSTALL_LIBEXECDIR}/clstress"
  CLSTRESS_DATA="${CMAKE_INSTALL_DATADIR}/clstress")
