add_executable(clstress main.cpp tools.cpp values.cpp)
target_link_libraries(clstress PRIVATE clstress_campaign CLI11::CLI11)
install(TARGETS clstress)
