cmake_minimum_required(VERSION 4.4)
project(clstress VERSION 0.1.0 DESCRIPTION "Fuzzing and stress harness for OpenCL drivers"
        LANGUAGES CXX)

option(CLSTRESS_WERROR "Treat warnings as errors" OFF)
option(CLSTRESS_TESTS "Build the tests, the fault layer and the benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Most of the time of compiling a file goes to its headers and to std::format.
option(CMAKE_UNITY_BUILD "Compile the sources of each target in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Sources in a batch, or 0 for all")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/embed.cmake)

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
find_package(rapidcheck REQUIRED)

add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion
                    $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> $<$<BOOL:${CLSTRESS_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
# A driver may need a newer libstdc++ than the system's, and can load its own only if we have not
# loaded another. For the same reason no shared C++ library is linked.
add_link_options(-static-libstdc++ -static-libgcc)

add_subdirectory(core)
add_subdirectory(props)
add_subdirectory(reports)
add_subdirectory(triage)
add_subdirectory(campaign)
add_subdirectory(cli)
add_subdirectory(fuzz)

# What users run.
add_custom_target(programs)
add_dependencies(programs clstress)
if(TARGET clstress-fuzz-sequence)
  add_dependencies(programs clstress-fuzz-sequence clstress-fuzz-errors)
endif()

file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus ${PROJECT_BINARY_DIR}/corpus SYMBOLIC)
install(DIRECTORY corpus examples DESTINATION ${CMAKE_INSTALL_DATADIR}/clstress
        USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
include(cmake/package.cmake)

if(CLSTRESS_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
