file(GLOB fault_subjects CONFIGURE_DEPENDS subjects/*.cpp)
set(fault_sources catalogue.cpp helpers.cpp ${fault_subjects})

# Takes the OpenCL headers but not the library: a layer calls only the table it is handed.
function(configure_fault_target target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE
    CL_TARGET_OPENCL_VERSION=300
    CL_USE_DEPRECATED_OPENCL_1_1_APIS
    CL_USE_DEPRECATED_OPENCL_1_2_APIS)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# The private C++ runtime keeps the system one out of the process, where it would shadow the newer
# one that some drivers ship. Driver threads call back into the layer, so it is never unloaded.
function(add_fault_layer target)
  add_library(${target} SHARED layer.cpp ${ARGN})
  configure_fault_target(${target})
  target_link_options(${target} PRIVATE
    -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
endfunction()

add_library(clstress_fault_catalogue STATIC ${fault_sources})
configure_fault_target(clstress_fault_catalogue)

add_fault_layer(clstress_faults)
target_link_libraries(clstress_faults PRIVATE clstress_fault_catalogue)

add_executable(clstress-list-faults list_faults.cpp)
target_link_libraries(clstress-list-faults PRIVATE clstress_fault_catalogue)

# The libFuzzer binary must export its coverage symbols. Otherwise this library
# fails to load, and the ICD loader carries on without it and without a word.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_fault_layer(clstress_faults_coverage ${fault_sources})
  target_compile_options(clstress_faults_coverage PRIVATE -O1 -fsanitize=fuzzer-no-link)
  set_target_properties(clstress_faults_coverage PROPERTIES
    UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
endif()
