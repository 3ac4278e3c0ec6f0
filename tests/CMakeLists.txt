find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

add_subdirectory(faults)
add_library(clstress_mishaps MODULE mishaps.cpp)
target_compile_definitions(clstress_mishaps PRIVATE CL_TARGET_OPENCL_VERSION=300)
# For the tests of backtraces.
target_compile_options(clstress_mishaps PRIVATE -g)
add_library(clstress_quirks MODULE quirks.cpp)
target_compile_definitions(clstress_quirks PRIVATE CL_TARGET_OPENCL_VERSION=300)

# Our own code, with no driver.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(clstress-unit-tests ${unit_sources})
target_link_libraries(clstress-unit-tests PRIVATE clstress_mutation clstress_campaign GTest::gmock GTest::gtest_main)
gtest_discover_tests(clstress-unit-tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

# The program again, with the code that starts and joins threads under ThreadSanitizer. The
# libraries supply the rest.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  file(GLOB threaded_sources CONFIGURE_DEPENDS ../campaign/*.cpp ../triage/*.cpp ../core/worker/*.cpp)
  add_executable(clstress-tsan ${threaded_sources} $<TARGET_OBJECTS:clstress_cli>)
  target_compile_options(clstress-tsan PRIVATE -O0 -gline-tables-only -fsanitize=thread)
  target_link_libraries(clstress-tsan PRIVATE clstress_campaign -fsanitize=thread)
  set_target_properties(clstress-tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

# The programs as users run them, on real drivers.
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(script IN LISTS system_tests)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME system.${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/system)
  set_tests_properties(system.${name} PROPERTIES
    TIMEOUT 900 ENVIRONMENT "CLSTRESS_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
