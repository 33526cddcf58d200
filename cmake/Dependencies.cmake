# Finds what Tilescope builds on. `./dev` installs all of it on Debian 12.

include(Mlir)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Md4c REQUIRED md4c)
if(TILESCOPE_APP_BUILD)
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(glfw3 REQUIRED)
set(OpenGL_GL_PREFERENCE GLVND)
find_package(OpenGL REQUIRED)

pkg_check_modules(Stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(Cairo REQUIRED IMPORTED_TARGET cairo-ft cairo-pdf cairo-png)
pkg_check_modules(Re2 REQUIRED re2)

# Debian describes Dear ImGui to pkg-config and conda-forge to CMake, so look for its files.
find_path(IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED)
add_library(ImGui UNKNOWN IMPORTED)
set_target_properties(ImGui PROPERTIES IMPORTED_LOCATION ${IMGUI_LIBRARY}
                                       INTERFACE_INCLUDE_DIRECTORIES ${IMGUI_INCLUDE_DIR})
