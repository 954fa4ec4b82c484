# The core links no Qt, so a stray Qt include fails to compile.
find_package(Threads REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)  # 3.4 or later, but asking for that refuses 5
find_package(hwy 1.0.3 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_path(SPECTRA_INCLUDE Spectra/SymEigsSolver.h REQUIRED)
find_path(RANDOM123_INCLUDE Random123/philox.h REQUIRED)
find_path(TOMLPLUSPLUS_INCLUDE toml++/toml.h REQUIRED)
find_path(XTENSOR_INCLUDE NAMES xtensor/io/xnpy.hpp xtensor/xnpy.hpp REQUIRED)
find_path(FAST_FLOAT_INCLUDE fast_float/fast_float.h REQUIRED)
find_path(CSV_INCLUDE csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(ZIP_INCLUDE zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

embed_resources()
sources_in(core_sources .)
list(FILTER core_sources EXCLUDE REGEX "/core/(\\./)?lab/")
add_library(pinnscope_core STATIC ${core_sources} embedded_resources.cpp)
add_library(pinnscope::core ALIAS pinnscope_core)
set_target_properties(pinnscope_core PROPERTIES EXPORT_NAME core)
precompile(pinnscope_core)
compile_by_folder(pinnscope_core ALONE "/simd/|/(document|linear_algebra)[.]cpp")
trace_for_fuzzing(experiment/*.cpp experiment/problem/*.cpp formula/*.cpp files/document.cpp files/toml_syntax.cpp
                  tables/*.cpp support/text.cpp model/region.cpp model/term_program.cpp
                  run/checkpoint.cpp lab/session_file.cpp)
if(PINNSCOPE_SANITIZE MATCHES address)
  file(GLOB kernels simd/*.cpp)
  set_source_files_properties(${kernels} PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O2)
elseif(PINNSCOPE_SANITIZE MATCHES thread)
  # A race does not depend on the width of a vector.
  target_compile_definitions(pinnscope_core PRIVATE "PINNSCOPE_SKIPPED_TARGETS=HWY_SSE4|HWY_AVX3")
endif()
target_compile_features(pinnscope_core PUBLIC cxx_std_20)
target_include_directories(pinnscope_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/pinnscope>)
target_include_directories(pinnscope_core SYSTEM PRIVATE
  ${SPECTRA_INCLUDE} ${RANDOM123_INCLUDE} ${TOMLPLUSPLUS_INCLUDE} ${XTENSOR_INCLUDE}
  ${FAST_FLOAT_INCLUDE} ${CSV_INCLUDE} ${ZIP_INCLUDE})
target_link_libraries(pinnscope_core
  PUBLIC Eigen3::Eigen fmt::fmt Threads::Threads
  PRIVATE hwy::hwy ${CSV_LIBRARY} ${ZIP_LIBRARY}
          $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# The live run, its figures and sentences, and the lessons. It is not installed.
if(NOT SKBUILD)
  find_path(UTF8PROC_INCLUDE utf8proc.h REQUIRED)
  find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
  sources_in(lab_sources lab)
  add_library(pinnscope_lab STATIC ${lab_sources})
  optimize_lightly(pinnscope_lab)
  precompile(pinnscope_lab)
  compile_by_folder(pinnscope_lab)
  target_include_directories(pinnscope_lab SYSTEM PRIVATE ${UTF8PROC_INCLUDE})
  target_link_libraries(pinnscope_lab PUBLIC pinnscope::core
    PRIVATE ${UTF8PROC_LIBRARY} Boost::headers nlohmann_json::nlohmann_json)
endif()
