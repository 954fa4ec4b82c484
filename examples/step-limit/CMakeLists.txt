cmake_minimum_required(VERSION 3.25)
project(step-limit LANGUAGES CXX)

find_package(pinnscope 1 REQUIRED)
add_executable(step-limit main.cpp)
target_link_libraries(step-limit PRIVATE pinnscope::core)
