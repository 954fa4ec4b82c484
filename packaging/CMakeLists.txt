# What `cmake --install` and `cpack` lay out: the programs, the manual, and the core as a package.
include(CMakePackageConfigHelpers)

set(programs pinnscope-cli)
if(PINNSCOPE_WINDOW)
  list(APPEND programs pinnscope)
  install(FILES pinnscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES pinnscope.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
  install(FILES ../resources/pinnscope.svg
          DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
  # Web pages are exported from this. A package always has it, and an install if it was built.
  install(FILES ../build/web/index.html DESTINATION ${CMAKE_INSTALL_DATADIR}/pinnscope OPTIONAL)
  set(CPACK_INSTALL_COMMANDS "${PROJECT_SOURCE_DIR}/scripts/web --build")
endif()
install(TARGETS ${programs})
foreach(program IN LISTS programs)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1)
  configure_file(${program}.1 ${page} @ONLY)
  file(ARCHIVE_CREATE OUTPUT ${page}.gz PATHS ${page} FORMAT raw COMPRESSION GZip)
  install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples ../resources TYPE DOC)

# The three headers that the manual shows, and those that they include.
set(public_headers facade/facade experiment/experiment_file run/runner)
set(unread ${public_headers})
while(unread)
  list(POP_FRONT unread header)
  file(STRINGS ../core/${header}.h includes REGEX "^#include \"core/")
  list(TRANSFORM includes REPLACE "^#include \"core/(.*)[.]h\".*" "\\1")
  list(REMOVE_ITEM includes ${public_headers})
  list(APPEND public_headers ${includes})
  list(APPEND unread ${includes})
endwhile()
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ../core/${header}.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pinnscope/core/${folder})
endforeach()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pinnscope)
install(TARGETS pinnscope_core EXPORT pinnscope-targets)
install(EXPORT pinnscope-targets NAMESPACE pinnscope:: DESTINATION ${config_folder})
write_basic_package_version_file(pinnscope-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES pinnscope-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/pinnscope-config-version.cmake
        DESTINATION ${config_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pinnscope project")
set(CPACK_PACKAGE_DESCRIPTION
  "Predicts the largest stable step size of a physics-informed neural network,\nand shows GD, SGD and the SDE that models SGD in live plots.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(PINNSCOPE_WINDOW)
  # Loaded at run time, so that dpkg-shlibdeps cannot see them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS 
    "qt6-qpa-plugins, qt6-wayland, qt6-svg-plugins | libqt6svg6 (<< 6.5), fonts-dejavu-core")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libeigen3-dev, libfmt-dev, libhwy-dev, libcsv-dev, libzip-dev, python3-matplotlib")
include(CPack)
