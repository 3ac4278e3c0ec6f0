add_executable(clstress-bare-loop bare_loop.cpp)
target_link_libraries(clstress-bare-loop PRIVATE clstress_props)
add_executable(clstress-write-cases write_cases.cpp)
target_link_libraries(clstress-write-cases PRIVATE clstress_props)
