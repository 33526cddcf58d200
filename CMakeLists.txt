cmake_minimum_required(VERSION 3.25)

# Unless a compiler is named, take the one that comes with MLIR 22, and its linker.
find_program(TILESCOPE_CLANG clang-22)
if(TILESCOPE_CLANG AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-22)
  set(CMAKE_CXX_COMPILER clang++-22)
  set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
endif()

project(Tilescope VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A debugger for MLIR tile lowering")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Optimized)
endif()
# The default build type keeps our own assertions on.
set(CMAKE_CXX_FLAGS_OPTIMIZED "-O2")

set(TILESCOPE_APP_BUILD "" CACHE PATH
    "Another build folder. This one then holds only an engine, for that folder's app")
set(TILESCOPE_LOADER "" CACHE FILEPATH "The dynamic loader of a C library that only MLIR needs")
set(TILESCOPE_LOADER_PATH "" CACHE PATH "The folder of that loader's libraries")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Parts)

# The parts of core that both the fronts and the worker link.
set(shared_core base model protocol text numerics)

add_subdirectory(core)
add_subdirectory(passes)
if(NOT TILESCOPE_APP_BUILD)
  add_subdirectory(viz)
endif()
add_subdirectory(app)

if(TILESCOPE_APP_BUILD)
  include(SecondEngine)
else()
  include(Install)
endif()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
