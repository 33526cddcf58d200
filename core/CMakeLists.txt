foreach(folder IN ITEMS ${shared_core} session)
  tilescope_part(${folder} plain ${folder})
endforeach()
target_link_libraries(session PUBLIC ${Re2_LINK_LIBRARIES})
set_source_files_properties(session/queries/LinePattern.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${Re2_INCLUDE_DIRS}")
target_link_libraries(text PUBLIC ${Md4c_LINK_LIBRARIES})
set_source_files_properties(text/lesson/RichText.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${Md4c_INCLUDE_DIRS}")
tilescope_part(engine mlir engine)
set_source_files_properties(base/Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS TILESCOPE_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE headers CONFIGURE_DEPENDS base/Wire.h model/*.h protocol/*.h)
set(script ${PROJECT_SOURCE_DIR}/cmake/ProtocolVersion.cmake)
add_custom_command(OUTPUT ProtocolVersion.cpp DEPENDS ${headers} ${script} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${headers}" -DOUTPUT=ProtocolVersion.cpp -P ${script})
target_sources(protocol PRIVATE ProtocolVersion.cpp)
