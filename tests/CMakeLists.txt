find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

add_subdirectory(faults)
add_library(clstress_mishaps MODULE mishaps.cpp)
target_compile_definitions(clstress_mishaps PRIVATE CL_TARGET_OPENCL_VERSION=300)
add_library(clstress_quirks MODULE quirks.cpp)
target_compile_definitions(clstress_quirks PRIVATE CL_TARGET_OPENCL_VERSION=300)

# Our own code, with no driver.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(clstress-unit-tests ${unit_sources})
target_link_libraries(clstress-unit-tests PRIVATE clstress_mutation GTest::gmock GTest::gtest_main)
gtest_discover_tests(clstress-unit-tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

# The programs as users run them, on real drivers.
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(script IN LISTS system_tests)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME system.${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/system)
  set_tests_properties(system.${name} PROPERTIES
    TIMEOUT 900 ENVIRONMENT "CLSTRESS_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
