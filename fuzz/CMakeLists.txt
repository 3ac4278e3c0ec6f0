add_library(clstress_mutation STATIC feedback.cpp mutator.cpp scout.cpp traits.cpp)
target_link_libraries(clstress_mutation PUBLIC clstress_props)

set(engine "$ENV{LIB_FUZZING_ENGINE}")
if(NOT engine)
  find_library(CLSTRESS_LIBFUZZER libFuzzer.a HINTS /usr/lib/llvm-22/lib)
  if(NOT CLSTRESS_LIBFUZZER)
    message(WARNING "The fuzz targets are left out: set CLSTRESS_LIBFUZZER to LLVM's libFuzzer.a")
    return()
  endif()
  # Whole, for the hooks that only an instrumented driver calls.
  set(engine $<LINK_LIBRARY:WHOLE_ARCHIVE,${CLSTRESS_LIBFUZZER}>)
endif()

# Our own code is not instrumented in these two: its coverage would drown the features.
add_library(clstress_harness OBJECT harness.cpp entry_points.cpp)
target_link_libraries(clstress_harness PUBLIC clstress_mutation clstress_reports)
foreach(property sequence errors)
  add_executable(clstress-fuzz-${property} ${property}.cpp)
  target_link_libraries(clstress-fuzz-${property} PRIVATE clstress_harness ${engine})
  # libFuzzer prints the stack of a crash through a sanitizer's runtime.
  target_link_options(clstress-fuzz-${property} PRIVATE
    -fsanitize=undefined $<$<CXX_COMPILER_ID:GNU>:-static-libubsan>)
  # An instrumented driver finds the coverage hooks here. Nothing else is exported, or a driver's
  # own libstdc++ would get mixed up with ours.
  target_link_options(clstress-fuzz-${property} PRIVATE
    "LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/coverage_hooks.list"
    "LINKER:--exclude-libs,libstdc++.a")
  install(TARGETS clstress-fuzz-${property} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clstress)
endforeach()

if(CLSTRESS_TESTS AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_executable(clstress-fuzz-parser parser.cpp ${CLSTRESS_MODEL_SOURCES})
  target_compile_options(clstress-fuzz-parser PRIVATE
    -O1 -gline-tables-only -fsanitize=fuzzer-no-link ${sanitizers})
  target_link_libraries(clstress-fuzz-parser PRIVATE clstress_settings ${engine} ${sanitizers})
  set_target_properties(clstress-fuzz-parser PROPERTIES
    UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
endif()
