foreach(folder IN LISTS shared_core)
  tilescope_part(${folder} plain ${folder})
endforeach()
if(NOT TILESCOPE_APP_BUILD)
  tilescope_part(session plain session)
  target_link_libraries(session PUBLIC ${Re2_LINK_LIBRARIES})
  set_source_files_properties(session/queries/LinePattern.cpp PROPERTIES
    INCLUDE_DIRECTORIES "${Re2_INCLUDE_DIRS}")
endif()
target_link_libraries(text PUBLIC ${Md4c_LINK_LIBRARIES})
set_source_files_properties(text/lesson/RichText.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${Md4c_INCLUDE_DIRS}")
tilescope_part(engine mlir engine)
set_source_files_properties(engine/execute/Jit.cpp PROPERTIES
  COMPILE_DEFINITIONS TILESCOPE_LLVM_LIBRARIES="${LLVM_LIBRARY_DIR}")
set_source_files_properties(base/Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS TILESCOPE_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS base/Wire.h model/*.h protocol/*.h)
set(script ${PROJECT_SOURCE_DIR}/cmake/ProtocolVersion.cmake)
add_custom_command(OUTPUT ProtocolVersion.cpp DEPENDS ${headers} ${script} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DOUTPUT=ProtocolVersion.cpp -P ${script})
target_sources(protocol PRIVATE ProtocolVersion.cpp)
