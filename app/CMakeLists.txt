tilescope_part(worker mlir worker)
tilescope_program(tilescope-worker MLIR PARTS worker engine passes emulate ${shared_core})

tilescope_part(opt_main mlir opt)
tilescope_program(tilescope-opt MLIR PARTS opt_main passes emulate base model)

# Samples lie where they do in an installation: in share/tilescope beside bin.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tilescope)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/samples ${PROJECT_BINARY_DIR}/share/tilescope/samples SYMBOLIC)

add_subdirectory(probe)

if(TILESCOPE_APP_BUILD)
  return()
endif()

tilescope_part(cli plain cli)
target_link_libraries(cli PRIVATE CLI11::CLI11)

tilescope_part(gui plain gui)
target_link_libraries(gui PUBLIC ImGui PkgConfig::Stb glfw OpenGL::GL ${CMAKE_DL_LIBS})

tilescope_program(tilescope PARTS cli gui viz session ${shared_core})
# cli/SafeStreams.cpp stands in for llvm::outs and llvm::errs.
target_link_options(tilescope PRIVATE LINKER:--wrap=_ZN4llvm4outsEv LINKER:--wrap=_ZN4llvm4errsEv)
add_dependencies(tilescope tilescope-worker)
