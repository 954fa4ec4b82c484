# Writes OUTPUT, a source file that holds every resources/*/*.toml under ROOT.
file(GLOB files RELATIVE ${ROOT} ${ROOT}/*/*.toml)
set(entries "")
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file STEM name)
  file(READ ${ROOT}/${file} text)
  string(APPEND entries "    {\"${folder}\", \"${name}\", R\"resource(${text})resource\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/files/resources.h\"

std::span<const pinnscope::Resource> pinnscope::resources() {
  static constexpr Resource all[] = {
${entries}  };
  return all;
}
")
