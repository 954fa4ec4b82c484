# Benchmarks are no tests, since their figures depend on the machine. docs/performance.md has them.
find_package(benchmark REQUIRED)

add_executable(core_bench core_bench.cpp)
target_link_libraries(core_bench PRIVATE pinnscope::core hwy::hwy benchmark::benchmark)

if(TARGET pinnscope_ui)
  add_executable(window_bench window_bench.cpp)
  target_link_libraries(window_bench PRIVATE pinnscope_ui Qt6::Test)
  optimize_lightly(window_bench)

  add_executable(study_thumbnails study_thumbnails.cpp)
  target_link_libraries(study_thumbnails PRIVATE pinnscope_ui)
  optimize_lightly(study_thumbnails)
endif()
