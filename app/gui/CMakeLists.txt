find_package(CLI11 2.1 REQUIRED)

add_executable(pinnscope main.cpp ../progress_bar.cpp)
qt_add_resources(pinnscope icon PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/pinnscope.svg)
target_compile_definitions(pinnscope PRIVATE PINNSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pinnscope PRIVATE pinnscope_ui CLI11::CLI11)
optimize_lightly(pinnscope)
