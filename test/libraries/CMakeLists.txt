# Libraries that tests hand to `--shared-libs`, or preload to stand in for another host.
foreach(library IN ITEMS XeHelpers FakeLevelZero FakeAmxHost FakeSmeHost)
  add_library(${library} MODULE ${library}.cpp)
  target_link_libraries(${library} PRIVATE plain_options ${CMAKE_DL_LIBS})
  target_include_directories(${library} SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS})
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_dependencies(tilescope-tests ${library})
endforeach()

# A pass plugin. It finds MLIR in the worker that loads it.
add_library(PlantFault MODULE PlantFault.cpp)
target_link_libraries(PlantFault PRIVATE mlir_options)
set_target_properties(PlantFault PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(tilescope-tests PlantFault)
