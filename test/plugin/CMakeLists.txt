function(tilescope_test_plugin name source)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE mlir_options MLIR LLVM)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(tilescope-tests ${name})
endfunction()

tilescope_test_plugin(example-plugin ExamplePlugin.cpp)
tilescope_test_plugin(faulty-plugin FaultyPlugin.cpp)
