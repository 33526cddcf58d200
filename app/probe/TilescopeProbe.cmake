# Adds Tilescope's probe to a compiler. In the CMakeLists.txt that defines the tool:
#
#     include(/usr/share/tilescope/probe/TilescopeProbe.cmake)
#
# It goes into each program and shared library of that file, or into those that
# TILESCOPE_PROBE_TARGETS lists.

function(tilescope_add_probe)
  set(targets ${TILESCOPE_PROBE_TARGETS})
  if(NOT targets)
    get_directory_property(targets BUILDSYSTEM_TARGETS)
  endif()
  # The names are written once, in the source: each hook starts with one, cut into strings.
  set(source ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/TilescopeProbe.cpp)
  file(READ ${source} text)
  string(REGEX REPLACE "\"[ \r\n]+\"" "" text "${text}")
  string(REGEX MATCHALL "_ZN4mlir[A-Za-z0-9_]+" symbols "${text}")
  list(TRANSFORM symbols PREPEND "LINKER:--wrap=")
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
      target_sources(${target} PRIVATE ${source})
      target_link_options(${target} PRIVATE ${symbols})
      set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL tilescope_add_probe)
