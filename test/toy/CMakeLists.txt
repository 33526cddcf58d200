# A whole target in one folder, linked with the product's own parts into test/toy/bin.
tilescope_part(toy_plain plain plain)
tilescope_part(toy_engine mlir engine)

# Where the linker can, these programs register everything in reverse. The tests hold their output
# to the product's.
include(CheckLinkerFlag)
set(reversed "LINKER:--shuffle-sections=.init_array*=-1")
check_linker_flag(CXX ${reversed} TILESCOPE_LINKS_IN_REVERSE)

function(tilescope_with_toy program)
  add_executable(toy-${program})
  target_link_libraries(toy-${program} PRIVATE ${ARGN})
  foreach(property IN ITEMS LINK_LIBRARIES LINK_OPTIONS)
    get_property(value TARGET ${program} PROPERTY ${property})
    set_property(TARGET toy-${program} APPEND PROPERTY ${property} ${value})
  endforeach()
  if(TILESCOPE_LINKS_IN_REVERSE)
    target_link_options(toy-${program} PRIVATE ${reversed})
  endif()
  set_target_properties(toy-${program} PROPERTIES OUTPUT_NAME ${program}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
  add_dependencies(tilescope-tests toy-${program})
endfunction()

tilescope_with_toy(tilescope-worker toy_plain toy_engine)
if(TILESCOPE_APP_BUILD)
  set_target_properties(toy-tilescope-worker PROPERTIES
                        OUTPUT_NAME tilescope-worker-${LLVM_VERSION_MAJOR})
else()
  tilescope_part(toy_viz plain viz)
  tilescope_with_toy(tilescope toy_plain toy_viz)
endif()
