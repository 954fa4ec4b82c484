# The window's benchmark. It is no test, since its figures depend on the machine.
add_executable(window_bench EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/window_bench.cpp)
target_link_libraries(window_bench PRIVATE pinnscope_ui Qt6::Test)
optimize_lightly(window_bench)
