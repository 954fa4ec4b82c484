find_package(CLI11 2.1 REQUIRED)

add_executable(pinnscope main.cpp)
target_compile_definitions(pinnscope PRIVATE PINNSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pinnscope PRIVATE pinnscope_ui CLI11::CLI11)
optimize_lightly(pinnscope)
