# Flags for every target. No -march and no -ffast-math: the programs have to run on any processor of
# their architecture, and to see NaN.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)  # moc need not wait for the libraries that a target links
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${PINNSCOPE_WERROR})

if(MSVC)
  add_compile_options(/W4 /utf-8 /bigobj)
  add_compile_definitions(NOMINMAX)
else()
  # Designated initializers leave fields at their defaults on purpose.
  add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlapping copies inside std::string's own concatenation.
  add_compile_options(-Wno-restrict)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # It blames std::stable_sort's callers for a deprecated call inside GCC 12's library.
  add_compile_options(-Wno-deprecated-declarations)
endif()

if(PINNSCOPE_SANITIZE)
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=${PINNSCOPE_SANITIZE}
                      -fno-sanitize-recover=all
                      -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unchecked_pointers.txt)
  add_link_options(-fsanitize=${PINNSCOPE_SANITIZE})
endif()

# Lets the fuzzers see into these sources. Tracing the kernels too would only slow them down.
function(trace_for_fuzzing)
  if(PINNSCOPE_SANITIZE MATCHES address)
    file(GLOB files ${ARGN})
    set_source_files_properties(${files} PROPERTIES
      COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,indirect-calls,trace-cmp,pc-table)
  endif()
endfunction()

# For targets whose time goes into Qt or the core: optimizing them further only slows the build.
function(optimize_lightly target)
  if(PINNSCOPE_SANITIZE)
    target_compile_options(${target} PRIVATE -O0)
  elseif(NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Reading Eigen, Qt and the standard library is most of a file's compile time.
function(precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
    <optional> <set> <span> <string> <thread> <vector> <Eigen/Core> <fmt/format.h> ${ARGN})
endfunction()

# Compiles a folder's sources a few at a time, so that they instantiate Eigen and Qt once. Names
# that are private to a file must therefore differ within its folder. The rest are compiled alone.
function(compile_by_folder target)
  cmake_parse_arguments(PARSE_ARGV 1 files "" "ALONE" "")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "/.*[.]cpp$")
  if(files_ALONE)
    list(FILTER sources EXCLUDE REGEX ${files_ALONE})
  endif()
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    math(EXPR count_${name} "${count_${name}} + 1")
    math(EXPR part "(${count_${name}} - 1) / 10")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}_${part})
  endforeach()
endfunction()

# The sources in these folders of the current one.
function(sources_in result)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE sources)
  list(TRANSFORM ARGN APPEND "/*.h" OUTPUT_VARIABLE headers)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${sources} ${headers})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# Makes embedded_resources.cpp, with the built-in experiments, studies and lessons.
function(embed_resources)
  file(GLOB resource_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*/*.toml)
  add_custom_command(
    OUTPUT embedded_resources.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}/resources -DOUTPUT=embedded_resources.cpp
            -P ${PROJECT_SOURCE_DIR}/cmake/embed_resources.cmake
    DEPENDS ${resource_files} ${PROJECT_SOURCE_DIR}/cmake/embed_resources.cmake
    VERBATIM)
endfunction()
