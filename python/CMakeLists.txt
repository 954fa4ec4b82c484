find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2 CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS native.cpp)
# nanobind's own source is not written for the project's warnings.
set_target_properties(nanobind-static PROPERTIES COMPILE_WARNING_AS_ERROR OFF COMPILE_OPTIONS -w)
target_link_libraries(_native PRIVATE pinnscope::core)
install(TARGETS _native LIBRARY DESTINATION pinnscope)
