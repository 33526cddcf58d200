# A part is a folder of sources. Parts are object libraries, so that passes, commands, panes and
# request handlers that register themselves are always linked in.

add_library(plain_options INTERFACE)
target_include_directories(plain_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(plain_options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(plain_options INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  # With libstdc++ 12, every std::stable_sort draws this warning from inside the library.
  -Wno-deprecated-declarations
  -ffunction-sections -fdata-sections)
target_link_options(plain_options INTERFACE LINKER:--gc-sections LINKER:--as-needed)
target_link_libraries(plain_options INTERFACE Threads::Threads)

# Code that drives MLIR spends its time inside libMLIR, so it is compiled for build speed.
add_library(mlir_options INTERFACE)
target_include_directories(mlir_options SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS})
if(IS_DIRECTORY ${mlir_version_folder}/include)
  target_include_directories(mlir_options INTERFACE ${mlir_version_folder}/include)
endif()
target_compile_definitions(mlir_options INTERFACE TILESCOPE_WITH_MLIR)
target_compile_options(mlir_options INTERFACE $<$<CONFIG:Optimized>:-O1>)
target_link_libraries(mlir_options INTERFACE plain_options)

# A flavour is a set of compiler options with a precompiled header of its own.
function(tilescope_flavour flavour)
  set(empty ${PROJECT_BINARY_DIR}/precompiled_${flavour}.cpp)
  file(CONFIGURE OUTPUT ${empty} CONTENT "")
  add_library(precompiled_${flavour} OBJECT ${empty})
  target_link_libraries(precompiled_${flavour} PRIVATE ${flavour}_options)
  target_precompile_headers(precompiled_${flavour} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
endfunction()
tilescope_flavour(plain)
tilescope_flavour(mlir)

# tilescope_part(<name> <flavour> <folder>...) compiles every source below the folders.
function(tilescope_part name flavour)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} OBJECT ${sources} ${PROJECT_BINARY_DIR}/precompiled_plain.cpp)
  target_link_libraries(${name} PRIVATE ${flavour}_options)
  target_precompile_headers(${name} REUSE_FROM precompiled_${flavour})
endfunction()

# Makes a program start on the C library that its MLIR needs, where that is not the system's.
function(tilescope_use_loader name)
  if(TILESCOPE_LOADER)
    # Unlike a RUNPATH, an RPATH also serves the libraries that libraries load.
    target_link_options(${name} PRIVATE LINKER:--dynamic-linker=${TILESCOPE_LOADER}
      LINKER:-rpath,${TILESCOPE_LOADER_PATH} LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)
  endif()
endfunction()

# tilescope_program(<name> [MLIR] PARTS <part>...) links parts into an executable. A program
# without MLIR takes LLVM's support library statically, and so starts without loading libLLVM.
function(tilescope_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "MLIR" "" "PARTS")
  add_executable(${name})
  target_link_libraries(${name} PRIVATE plain_options ${program_PARTS})
  if(program_MLIR)
    target_link_libraries(${name} PRIVATE MLIR LLVM ${CMAKE_DL_LIBS})
    tilescope_use_loader(${name})
  else()
    target_link_libraries(${name} PRIVATE LLVMSupport LLVMTargetParser)
  endif()
endfunction()
