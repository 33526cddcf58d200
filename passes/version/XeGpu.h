// XeGPU: descriptors that carry offsets or scattered addresses, which only MLIR 22 has, and the
// ways to SPIR-V.
#pragma once

#include "mlir/Dialect/XeGPU/IR/XeGPU.h"

namespace tilescope::version {

/// Whether `op`, which may be null, is a `create_tdesc`, an `update_offset` or an
/// `update_nd_offset`. Each takes a memory or a descriptor first, and then the offsets.
bool makesScatteredDescriptor(mlir::Operation *op);
bool movesScatteredDescriptor(mlir::Operation *op);
bool movesBlockDescriptor(mlir::Operation *op);

inline bool movesDescriptor(mlir::Operation *op) {
  return movesScatteredDescriptor(op) || movesBlockDescriptor(op);
}

/// The offsets that a `create_nd_tdesc` or an `update_nd_offset` puts into its descriptor.
llvm::SmallVector<mlir::OpFoldResult> descriptorOffsets(mlir::Operation *op);

/// How many elements lie at each address of a scattered descriptor. Absent for a block's.
std::optional<int64_t> scatteredChunk(mlir::xegpu::TensorDescType type);

/// Whether MLIR takes `layout` for a value of `shape`.
bool isDistributable(llvm::ArrayRef<int64_t> shape, mlir::xegpu::DistributeLayoutAttr layout);

/// The passes of the `xegpu` preset that differ.
struct XeGpuPasses {
  /// Cuts into instruction tiles what `tile-xegpu-split` leaves to MLIR.
  std::string blocking;
  /// Makes transposed loads of narrow elements move 32-bit units.
  std::string transposedLoads;
  std::vector<std::string> toXeVm;
  /// What XeVM ops need beside `convert-to-llvm`.
  std::vector<std::string> fromXeVm;
};
XeGpuPasses xeGpuPasses();

void addTransposedLoadPatterns(mlir::RewritePatternSet &patterns);

/// The extensions that MLIR's kernels need, as LLVM's `-spirv-ext` takes them. It may be empty.
std::string spirVExtensions();

/// The options with which `gpu-module-to-binary` makes a SPIR-V binary, and starts no program.
std::string spirVBinaryOptions();
/// Whether it makes one whatever its options. Otherwise the other formats start Intel's compiler.
bool onlyMakesSpirV();

} // namespace tilescope::version
