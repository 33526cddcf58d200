# An engine without an app. Its programs end in the version of their MLIR, which is how an app finds
# them in its own folder.

set(suffix -${LLVM_VERSION_MAJOR})
set_target_properties(tilescope-worker PROPERTIES OUTPUT_NAME tilescope-worker${suffix})
set_target_properties(tilescope-worker tilescope-opt PROPERTIES
                      INSTALL_RPATH "${LLVM_LIBRARY_DIR}" BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS tilescope-worker DESTINATION bin)
install(PROGRAMS $<TARGET_FILE:tilescope-opt> DESTINATION bin RENAME tilescope-opt${suffix})

set(link ${CMAKE_COMMAND} -E create_symlink)
set(bin ${TILESCOPE_APP_BUILD}/bin)
set(libraries ${TILESCOPE_APP_BUILD}/lib/tilescope)
add_custom_target(engine-links ALL VERBATIM
  COMMAND ${CMAKE_COMMAND} -E make_directory ${bin} ${libraries}
  COMMAND ${link} $<TARGET_FILE:probe> ${libraries}/$<TARGET_FILE_NAME:probe>
  COMMAND ${link} $<TARGET_FILE:tilescope-worker> ${bin}/tilescope-worker${suffix}
  COMMAND ${link} $<TARGET_FILE:tilescope-opt> ${bin}/tilescope-opt${suffix}
  COMMAND ${link} ${LLVM_TOOLS_BINARY_DIR}/mlir-opt ${bin}/mlir-opt${suffix})
