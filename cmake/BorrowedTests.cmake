# Runs the tests of the app's build on this build's engine. The app and its tests are copied here,
# where they find this worker, these plugins and no others.

set(borrowed bin/tilescope bin/tilescope-tests test/toy/bin/tilescope)
list(TRANSFORM borrowed PREPEND ${PROJECT_BINARY_DIR}/ OUTPUT_VARIABLE copies)
foreach(file IN LISTS borrowed)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/${file} DEPENDS ${TILESCOPE_APP_BUILD}/${file}
    COMMAND ${CMAKE_COMMAND} -E copy ${TILESCOPE_APP_BUILD}/${file} ${PROJECT_BINARY_DIR}/${file})
endforeach()
add_custom_target(tilescope-tests ALL DEPENDS ${copies})

set(script ${CMAKE_CURRENT_BINARY_DIR}/BorrowedTests.cmake)
file(CONFIGURE OUTPUT ${script} @ONLY CONTENT [[
set(ENV{TILESCOPE_LLVM_TOOLS} "@LLVM_TOOLS_BINARY_DIR@")
set(ENV{TILESCOPE_APP_FOLDER} "@TILESCOPE_APP_BUILD@/bin")
file(GLOB lists "@TILESCOPE_APP_BUILD@/test/tilescope-tests*_tests*.cmake")
foreach(list IN LISTS lists)
  file(READ ${list} tests)
  string(REPLACE "@TILESCOPE_APP_BUILD@/" "@PROJECT_BINARY_DIR@/" tests "${tests}")
  cmake_language(EVAL CODE "${tests}")
endforeach()
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
