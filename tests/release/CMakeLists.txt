# Built with the tests, and by tests/package/check on its own against the installed package.
cmake_minimum_required(VERSION 3.25)
project(release_programs LANGUAGES CXX)
if(NOT TARGET pinnscope::core)
  find_package(pinnscope 1 REQUIRED)
endif()

add_executable(release_1_program release_1_program.cpp)
target_link_libraries(release_1_program PRIVATE pinnscope::core)
add_test(NAME release_1_program COMMAND release_1_program)
