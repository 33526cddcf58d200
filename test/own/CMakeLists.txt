# A user's compiler: linked statically, with a dialect and patterns of its own.
add_executable(own-opt OwnOpt.cpp ../plugin/ExamplePlugin.cpp)
target_link_libraries(own-opt PRIVATE mlir_options MLIROptLib MLIRFuncDialect MLIRVectorToAMX)
tilescope_use_loader(own-opt)
add_dependencies(tilescope-tests own-opt)
include(${PROJECT_SOURCE_DIR}/app/probe/TilescopeProbe.cmake)
