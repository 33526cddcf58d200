file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders emulate version CMakeLists.txt)
tilescope_part(passes mlir ${folders} ${mlir_version_folder})
tilescope_part(emulate mlir emulate)
