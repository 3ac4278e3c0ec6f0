# Clang, which the linters and two instrumented test programs need, must use GCC's library too.
include(CheckCXXSourceCompiles)
check_cxx_source_compiles([[
  #include <version>
  static_assert(_GLIBCXX_RELEASE >= 16);
  int main() {}
]] CLSTRESS_HAS_LIBSTDCXX_16)
if(NOT CLSTRESS_HAS_LIBSTDCXX_16)
  message(FATAL_ERROR "clstress needs GCC 16 or newer, and ${CMAKE_CXX_COMPILER} does not use its "
                      "C++ library. Set CXX, and configure in an empty folder.")
endif()
