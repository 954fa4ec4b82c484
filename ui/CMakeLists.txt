# Everything that needs Qt, as a library, so that the tests drive the same code as the window.
find_package(nlohmann_json 3.11 REQUIRED)
find_path(CGIF_INCLUDE cgif.h REQUIRED)
find_library(CGIF_LIBRARY cgif REQUIRED)

sources_in(ui_sources .)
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
trace_for_fuzzing(session/recipe.cpp)
target_compile_definitions(pinnscope_ui PRIVATE PINNSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(pinnscope_ui SYSTEM PRIVATE ${CGIF_INCLUDE})
target_link_libraries(pinnscope_ui
  PUBLIC pinnscope_lab Qt6::Widgets Qt6::Svg
  PRIVATE QCustomPlotQt6::QCustomPlotQt6 ${CGIF_LIBRARY} nlohmann_json::nlohmann_json)
