cmake_minimum_required(VERSION 3.25)
project(pinnscope VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "A laboratory for step sizes and SGD noise in neural PDE solvers")

option(PINNSCOPE_WINDOW "Build the window, which needs Qt" ON)
option(PINNSCOPE_TESTS "Build the tests and benchmarks, which need Qt Test" ON)
option(PINNSCOPE_WERROR "Treat warnings as errors" OFF)
set(PINNSCOPE_SANITIZE "" CACHE STRING "Clang's sanitizers, such as address,undefined")

include(GNUInstallDirs)
include(cmake/compiler.cmake)

if(EMSCRIPTEN)
  include(app/web/browser.cmake)
  return()
endif()

# pip builds only the core and its binding, and may be pointed to a core that is installed.
if(SKBUILD)
  if(pinnscope_ROOT)
    find_package(pinnscope ${PROJECT_VERSION} EXACT REQUIRED)
  else()
    add_subdirectory(core)
  endif()
  add_subdirectory(python)
  return()
endif()

add_subdirectory(core)
add_subdirectory(app/cli)

if(PINNSCOPE_WINDOW)
  # QCustomPlot's package links PrintSupport but leaves finding it to us, and omits this definition.
  find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport)
  find_package(QCustomPlotQt6 REQUIRED)
  target_compile_definitions(QCustomPlotQt6::QCustomPlotQt6 INTERFACE QCUSTOMPLOT_USE_LIBRARY)
  add_subdirectory(ui)
  add_subdirectory(app/gui)
endif()

if(PINNSCOPE_TESTS)
  enable_testing()
  add_subdirectory(app/web)
  add_subdirectory(tests)
endif()

add_subdirectory(packaging)
