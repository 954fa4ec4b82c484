find_package(CLI11 2.1 REQUIRED)

sources_in(cli_sources .)
add_executable(pinnscope-cli ${cli_sources} ../progress_bar.cpp)
target_compile_definitions(pinnscope-cli PRIVATE PINNSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pinnscope-cli PRIVATE pinnscope::core CLI11::CLI11)
optimize_lightly(pinnscope-cli)
compile_by_folder(pinnscope-cli ALONE progress_bar)
