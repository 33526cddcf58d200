add_library(example-plugin MODULE ExamplePlugin.cpp)
target_link_libraries(example-plugin PRIVATE mlir_options MLIR LLVM)
set_target_properties(example-plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(tilescope-tests example-plugin)
