# The lit tests are written in MLIR 22's names, so respelled copies run in their place.
set(lit_root ${CMAKE_CURRENT_BINARY_DIR}/respelled)
foreach(file IN LISTS lit_tests ITEMS passes/lit.cfg.py)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  cmake_path(GET source PARENT_PATH folder)
  file(READ ${source} text)
  string(REPLACE "%S/" "${folder}/" text "${text}")
  string(REGEX REPLACE "([ !\"])amx\\." "\\1x86.amx." text "${text}")
  string(REPLACE "x86vector." "x86." text "${text}")
  file(WRITE ${lit_root}/${file} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
endforeach()

# CTest reads this after it has learnt of Catch2's tests.
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_LIST_DIR}/Skipped.cmake)
