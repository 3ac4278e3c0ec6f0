# Makes each file a string constant: `a/b.cl` is clstress::embedded::b_cl in "embedded/b.cl.hpp".
function(clstress_embed)
  foreach(path IN LISTS ARGN)
    get_filename_component(name ${path} NAME)
    string(MAKE_C_IDENTIFIER ${name} identifier)
    file(READ ${path} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.hpp @ONLY CONTENT
"#pragma once
namespace clstress::embedded {
inline constexpr const char* @identifier@ = R\"embedded(@text@)embedded\";
}
")
  endforeach()
endfunction()
