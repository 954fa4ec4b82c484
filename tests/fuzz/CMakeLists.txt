# They are linked only in the address preset; elsewhere their sources are here for clang-tidy.
foreach(reader formula experiment table checkpoint figure)
  add_executable(${reader}_fuzzer EXCLUDE_FROM_ALL ${reader}_fuzzer.cpp)
  target_link_libraries(${reader}_fuzzer PRIVATE pinnscope::core)
  target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
if(TARGET pinnscope_ui)
  target_link_libraries(figure_fuzzer PRIVATE pinnscope_session)
endif()
