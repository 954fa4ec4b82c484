# Everything that needs Qt, as a library, so that the tests drive the same code as the window.
find_package(nlohmann_json 3.11 REQUIRED)
find_path(CGIF_INCLUDE cgif.h REQUIRED)
find_library(CGIF_LIBRARY cgif REQUIRED)

# The lab on Qt's event loop has no widgets, so the sanitizers and fuzzers need not build those.
sources_in(session_sources session)
add_library(pinnscope_session STATIC ${session_sources})
set_target_properties(pinnscope_session PROPERTIES AUTOMOC ON)
optimize_lightly(pinnscope_session)
compile_by_folder(pinnscope_session)
trace_for_fuzzing(session/recipe.cpp)
target_link_libraries(pinnscope_session PUBLIC pinnscope_lab Qt6::Gui)

sources_in(ui_sources .)
list(FILTER ui_sources EXCLUDE REGEX "/ui/(\\./)?session/")
add_library(pinnscope_ui STATIC ${ui_sources})
set_target_properties(pinnscope_ui PROPERTIES AUTOMOC ON)
optimize_lightly(pinnscope_ui)
precompile(pinnscope_ui <QtWidgets>)
compile_by_folder(pinnscope_ui)
file(GLOB_RECURSE manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/docs/*.png)
qt_add_resources(pinnscope_ui manual PREFIX / BASE ${PROJECT_SOURCE_DIR} FILES ${manual})
file(GLOB thumbnails CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/thumbnails/*.png)
qt_add_resources(pinnscope_ui thumbnails PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${thumbnails})
target_compile_definitions(pinnscope_ui PRIVATE PINNSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(pinnscope_ui SYSTEM PRIVATE ${CGIF_INCLUDE})
target_link_libraries(pinnscope_ui
  PUBLIC pinnscope_session Qt6::Widgets Qt6::Svg
  PRIVATE QCustomPlotQt6::QCustomPlotQt6 ${CGIF_LIBRARY} nlohmann_json::nlohmann_json)
