# Makes each file a string constant: `a/b.cl` is clstress::embedded::a_b_cl in "embedded/a/b.cl.hpp".
function(clstress_embed)
  foreach(path IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER ${path} identifier)
    file(READ ${path} text)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${path}.hpp @ONLY CONTENT
"#pragma once
namespace clstress::embedded {
inline constexpr const char* @identifier@ = R\"embedded(@text@)embedded\";
}
")
  endforeach()
endfunction()
