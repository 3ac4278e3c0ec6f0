find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

add_subdirectory(faults)
foreach(layer mishaps quirks)
  add_library(clstress_${layer} MODULE ${layer}.cpp small_layer.cpp)
  target_compile_definitions(clstress_${layer} PRIVATE CL_TARGET_OPENCL_VERSION=300)
endforeach()
# For the tests of backtraces.
target_compile_options(clstress_mishaps PRIVATE -g)

# Our own code, with no driver.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(clstress-unit-tests ${unit_sources})
target_link_libraries(clstress-unit-tests PRIVATE clstress_mutation clstress_campaign GTest::gmock GTest::gtest_main)
gtest_discover_tests(clstress-unit-tests PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

# The program again, under ThreadSanitizer. All of it must be instrumented: the linker keeps one
# copy of each inline function, and a plain copy of shared_ptr's release hides the ordering that it
# gives.
add_executable(clstress-tsan)
foreach(part core props reports triage campaign cli)
  get_target_property(sources clstress_${part} SOURCES)
  add_library(clstress_${part}_tsan OBJECT ${sources})
  target_compile_options(clstress_${part}_tsan PRIVATE -O0 -g1 -fsanitize=thread)
  target_link_libraries(clstress_${part}_tsan PRIVATE clstress_campaign CLI11::CLI11)
  set_target_properties(clstress_${part}_tsan PROPERTIES
    UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  target_sources(clstress-tsan PRIVATE $<TARGET_OBJECTS:clstress_${part}_tsan>)
endforeach()
target_link_libraries(clstress-tsan PRIVATE clstress_campaign)
target_link_options(clstress-tsan PRIVATE -fsanitize=thread $<$<CXX_COMPILER_ID:GNU>:-static-libtsan>)

# Only Clang writes the coverage counters that libFuzzer reads, so it builds the two that need them.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND TARGET clstress-fuzz-sequence)
  include(ExternalProject)
  find_program(CLSTRESS_CLANG clang++-22 REQUIRED)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc
                  COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET libgcc PARENT_PATH gcc_folder)
  ExternalProject_Add(clstress_instrumented
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    CMAKE_ARGS --log-level=WARNING -DCMAKE_CXX_COMPILER=${CLSTRESS_CLANG}
               -DCMAKE_CXX_FLAGS=--gcc-install-dir=${gcc_folder}
               -DCLSTRESS_LIBFUZZER=${CLSTRESS_LIBFUZZER} -DCLSTRESS_WERROR=${CLSTRESS_WERROR}
    BUILD_COMMAND ${CMAKE_COMMAND} --build . --parallel 1
                  --target clstress-fuzz-parser clstress_faults_coverage
    BUILD_ALWAYS ON
    INSTALL_COMMAND ${CMAKE_COMMAND} -E copy_if_different
                    clstress-fuzz-parser libclstress_faults_coverage.so ${PROJECT_BINARY_DIR})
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
