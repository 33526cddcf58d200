find_package(Catch2 REQUIRED)
include(Catch)

tilescope_part(test_tools plain tools)
set_source_files_properties(tools/Tools.cpp PROPERTIES COMPILE_DEFINITIONS
  "TILESCOPE_LLVM_TOOLS=\"${LLVM_TOOLS_BINARY_DIR}\";TILESCOPE_SOURCE=\"${PROJECT_SOURCE_DIR}\"")

# Catch2's macros take several times longer to compile with optimization.
add_library(catch_options INTERFACE)
target_compile_definitions(catch_options INTERFACE TILESCOPE_WITH_CATCH)
target_compile_options(catch_options INTERFACE -O0)
target_link_libraries(catch_options INTERFACE plain_options Catch2::Catch2)
tilescope_flavour(catch)

tilescope_part(test_support catch support)
set_source_files_properties(support/Main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

tilescope_part(mlir_tests mlir engine passes version/${LLVM_VERSION_MAJOR})
target_link_libraries(mlir_tests PRIVATE Catch2::Catch2)
tilescope_program(tilescope-mlir-tests MLIR
                  PARTS mlir_tests test_support test_tools engine passes emulate ${shared_core})

function(tilescope_catch_tests program)
  catch_discover_tests(${program} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:" TIMEOUT 600
                       ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test/cache)
endfunction()
tilescope_catch_tests(tilescope-mlir-tests)
add_dependencies(tilescope-mlir-tests tilescope-worker tilescope-opt)

if(TILESCOPE_APP_BUILD)
  include(BorrowedTests)
else()
  find_package(X11 REQUIRED)
  tilescope_part(plain_tests catch architecture model protocol text numerics session viz cli ui)
  target_link_libraries(plain_tests PUBLIC X11::X11)
  tilescope_program(tilescope-tests
                    PARTS plain_tests test_support test_tools viz session ${shared_core})
  tilescope_catch_tests(tilescope-tests)
  add_dependencies(tilescope-tests tilescope tilescope-opt)
  add_dependencies(tilescope-mlir-tests tilescope)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()

# Each .mlir file under passes is a lit test.
file(GLOB_RECURSE lit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} passes/*.mlir)
set(lit_root ${CMAKE_CURRENT_SOURCE_DIR})
include(version/${LLVM_VERSION_MAJOR}/Tests.cmake OPTIONAL)
foreach(lit_test IN LISTS lit_tests)
  add_test(NAME ${lit_test}
           COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -v -Dbuild=${PROJECT_BINARY_DIR}
                   -Dtools=${LLVM_TOOLS_BINARY_DIR} ${lit_root}/${lit_test})
endforeach()

add_subdirectory(libraries)
add_subdirectory(own)
add_subdirectory(plugin)
add_subdirectory(toy)
