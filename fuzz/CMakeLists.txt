add_library(clstress_mutation STATIC feedback.cpp mutator.cpp scout.cpp traits.cpp)
target_link_libraries(clstress_mutation PUBLIC clstress_props)

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(STATUS "The fuzz targets need Clang, and are left out")
  return()
endif()

set(engine "$ENV{LIB_FUZZING_ENGINE}")
if(NOT engine)
  set(engine -fsanitize=fuzzer)
endif()

# Our own code is not instrumented in these two: its coverage would drown the features.
add_library(clstress_harness OBJECT harness.cpp entry_points.cpp)
target_link_libraries(clstress_harness PUBLIC clstress_mutation clstress_reports)
foreach(property sequence errors)
  add_executable(clstress-fuzz-${property} ${property}.cpp)
  target_link_libraries(clstress-fuzz-${property} PRIVATE clstress_harness ${engine})
  # An instrumented driver finds the coverage hooks here. Nothing else is exported, or a driver's
  # own libstdc++ would get mixed up with ours.
  target_link_options(clstress-fuzz-${property} PRIVATE
    "LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/coverage_hooks.list"
    "LINKER:--exclude-libs,libstdc++.a")
  install(TARGETS clstress-fuzz-${property} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/clstress)
endforeach()

if(CLSTRESS_TESTS)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_executable(clstress-fuzz-parser parser.cpp ${CLSTRESS_MODEL_SOURCES})
  target_compile_options(clstress-fuzz-parser PRIVATE -O1 -g -fsanitize=fuzzer-no-link ${sanitizers})
  target_link_libraries(clstress-fuzz-parser PRIVATE clstress_settings ${engine} ${sanitizers})
  set_target_properties(clstress-fuzz-parser PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
