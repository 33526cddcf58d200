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

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Dependencies)
include(Parts)

# The parts of core that both the fronts and the worker link.
set(shared_core base model protocol text numerics)

add_subdirectory(core)
add_subdirectory(passes)
add_subdirectory(viz)
add_subdirectory(app)

include(Install)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
