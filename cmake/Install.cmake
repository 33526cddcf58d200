# What `cmake --install` and the Debian package hold. The programs find each other and the samples
# relative to their own folder.

set_target_properties(tilescope-worker tilescope-opt PROPERTIES INSTALL_RPATH "${LLVM_LIBRARY_DIR}")
# The programs are linked with the search path that they are installed with. Otherwise CMake leaves
# room for it with an empty entry, which the loader takes for the current folder.
set_target_properties(tilescope tilescope-worker tilescope-opt PROPERTIES
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tilescope tilescope-worker tilescope-opt DESTINATION bin)
install(DIRECTORY samples DESTINATION share/tilescope)
install(DIRECTORY docs DESTINATION share/doc/tilescope)
# The manual links to these.
install(DIRECTORY test/cases/stock-bugs DESTINATION share/doc/tilescope/test/cases)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/tilescope)
install(FILES app/desktop/tilescope.desktop DESTINATION share/applications)
install(FILES app/desktop/tilescope.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES app/desktop/tilescope.xml DESTINATION share/mime/packages)

function(install_manual kind folder name)
  set(file ${PROJECT_BINARY_DIR}/manual.${kind})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:tilescope>\" --manual ${kind}
                                OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()
install_manual(man share/man/man1 tilescope.1)
install_manual(bash share/bash-completion/completions tilescope)
install_manual(fish share/fish/vendor_completions.d tilescope.fish)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tilescope)
set(CPACK_PACKAGE_CONTACT "Tilescope maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Steps through a pass pipeline, says what each rewrite did and why a pattern
did not fire, draws tile layouts, and finds the step that makes results wrong.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded or started at run time, so no program's header names them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libmlir-22, mlir-22-tools, libomp-22-dev, graphviz, xclip, fonts-inter, fonts-jetbrains-mono, libgl1, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "qemu-user")
include(CPack)
