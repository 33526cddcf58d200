# Finds MLIR, and stops where that build of it cannot serve.

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir /usr/lib/llvm-23/lib/cmake/mlir)

set(mlir_version_folder ${PROJECT_SOURCE_DIR}/passes/version/${LLVM_VERSION_MAJOR})
if(NOT IS_DIRECTORY ${mlir_version_folder})
  message(FATAL_ERROR "Tilescope needs MLIR 22 or 23, not ${LLVM_PACKAGE_VERSION}. Set MLIR_DIR.")
endif()

set(lacks "")
if(NOT TARGET MLIR OR NOT TARGET LLVM OR NOT LLVM_LINK_LLVM_DYLIB)
  string(APPEND lacks "  -DLLVM_BUILD_LLVM_DYLIB=ON -DLLVM_LINK_LLVM_DYLIB=ON: passes are watched "
                      "through a shared libMLIR\n")
endif()
if(NOT LLVM_ENABLE_RTTI)
  string(APPEND lacks "  -DLLVM_ENABLE_RTTI=ON: our classes derive from MLIR's\n")
endif()
if(NOT LLVM_ENABLE_ZSTD)
  string(APPEND lacks "  -DLLVM_ENABLE_ZSTD=FORCE_ON: traces are compressed with it\n")
endif()
if(NOT TARGET mlir_c_runner_utils)
  string(APPEND lacks "  -DLLVM_TARGETS_TO_BUILD=all: without the host's target, MLIR has no "
                      "runtime to run code with\n")
endif()
if(lacks)
  message(FATAL_ERROR "The MLIR in ${MLIR_DIR} cannot serve Tilescope. Build LLVM with\n${lacks}")
endif()

set(lacking_targets AArch64 SPIRV X86)
list(REMOVE_ITEM lacking_targets ${LLVM_TARGETS_TO_BUILD})
if(lacking_targets)
  message(WARNING "This LLVM makes no code for ${lacking_targets}, so the presets for them stop short. "
                  "Add them to its LLVM_TARGETS_TO_BUILD.")
endif()
