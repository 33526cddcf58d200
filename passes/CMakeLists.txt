file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders emulate CMakeLists.txt)
tilescope_part(passes mlir ${folders})
tilescope_part(emulate mlir emulate)
