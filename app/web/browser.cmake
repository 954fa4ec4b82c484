# The core, the lab and the page's engine as one WebAssembly module. ./scripts/web runs this.
set(PINNSCOPE_HEADERS /usr/include CACHE PATH "Where the header-only libraries are installed")
set(PINNSCOPE_HIGHWAY "" CACHE PATH "The folder that has hwy/, of Highway 1.2 or later")

embed_resources()
sources_in(sources core app/web/engine app/web/browser)
# A page reads no files, and runs no studies.
list(FILTER sources EXCLUDE REGEX
  "/core/(study|reports|facade)/|/(text_table|array_table|unicode_tables|lab_files|marks)[.]cpp$")
add_executable(engine ${sources} embedded_resources.cpp)
precompile(engine)
compile_by_folder(engine ALONE "/simd/|/(document|linear_algebra|random)[.]cpp")

set(common -msimd128 -fwasm-exceptions -fexperimental-library)
# An index has 32 bits here, and the checks of an experiment keep every count within that.
target_compile_options(engine PRIVATE ${common} -Wno-shorten-64-to-32 -Wno-sign-conversion
  "SHELL:-idirafter ${PINNSCOPE_HEADERS}")
target_compile_definitions(engine PRIVATE FMT_HEADER_ONLY BOOST_NO_CXX98_FUNCTION_BASE
  R123_USE_MULHILO64_C99=1)
target_include_directories(engine PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(engine SYSTEM PRIVATE ${PINNSCOPE_HIGHWAY} ${PINNSCOPE_HEADERS}/eigen3)
# From -O2 on the linker calls wasm-opt, and conda-forge's is too old for its Emscripten.
target_link_options(engine PRIVATE ${common} -O1 --no-entry -Wl,--strip-all
  -sMODULARIZE -sENVIRONMENT=worker -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=1GB -sSTACK_SIZE=4MB
  -sEXPORTED_FUNCTIONS=_page_request,_page_marks,_page_work,_free
  -sEXPORTED_RUNTIME_METHODS=stringToNewUTF8,UTF8ToString,HEAPF64)
