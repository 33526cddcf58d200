# The probe as a library that --opt preloads into a tool with a shared libMLIR. That tool may be a
# script, or have another MLIR, so the library depends on nothing and all its symbols are weak.
add_library(probe_object OBJECT TilescopeProbe.cpp)
target_link_libraries(probe_object PRIVATE mlir_options)
target_compile_options(probe_object PRIVATE -fPIC -fvisibility=hidden -fno-rtti -fno-exceptions)
target_compile_definitions(probe_object PRIVATE
  TILESCOPE_PROBE_PRELOADED_FOR="$<TARGET_SONAME_FILE_NAME:MLIR>")
add_custom_command(OUTPUT weak.o DEPENDS probe_object $<TARGET_OBJECTS:probe_object> VERBATIM
  COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=* $<TARGET_OBJECTS:probe_object> weak.o)
add_library(probe MODULE weak.o)
set_target_properties(probe PROPERTIES PREFIX "" SUFFIX -${LLVM_VERSION_MAJOR}.so LINKER_LANGUAGE C
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tilescope)
add_dependencies(tilescope-worker probe)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tilescope)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/tilescope/probe SYMBOLIC)
install(TARGETS probe DESTINATION lib/tilescope)
install(FILES TilescopeProbe.cpp TilescopeProbe.cmake DESTINATION share/tilescope/probe)
