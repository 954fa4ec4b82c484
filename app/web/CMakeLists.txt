# The page's engine for this machine, so that the tests and clang-tidy reach it. browser.cmake builds
# it for a browser.
find_package(nlohmann_json 3.11 REQUIRED)

sources_in(engine_sources engine)
add_library(pinnscope_page STATIC ${engine_sources})
optimize_lightly(pinnscope_page)
compile_by_folder(pinnscope_page)
target_link_libraries(pinnscope_page PUBLIC pinnscope_lab nlohmann_json::nlohmann_json)

sources_in(browser_sources browser)
add_library(pinnscope_browser OBJECT EXCLUDE_FROM_ALL ${browser_sources})
target_link_libraries(pinnscope_browser PRIVATE pinnscope_page)
