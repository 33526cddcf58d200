#include "core/engine/figures/Accumulators.h"
#include "core/engine/targets/x86/Parts.h"
#include "core/model/figures/X86Figures.h"
#include "passes/version/Names.h"

#include "mlir/IR/BuiltinTypes.h"

namespace tilescope {

/// The instruction that an op or an intrinsic stands for.
static std::optional<DotFigure> dotNamed(llvm::StringRef name) {
  if (!name.starts_with(version::spelled("x86vector.")) && !name.starts_with("llvm.x86."))
    return std::nullopt;
  if (name == version::spelled("x86vector.avx512.dot") || name.contains(".dpbf16ps."))
    return DotFigure{"vdpbf16ps", "bf16", "f32", 2};
  if (name.contains(".vpdpbusd."))
    return DotFigure{"vpdpbusd", "bytes", "i32", 4};
  if (name == version::spelled("x86vector.avx.dot.i8") || name.contains(".vpdpbssd."))
    return DotFigure{"vpdpbssd", "i8", "i32", 4};
  return std::nullopt;
}

static void readOp(mlir::Operation *op, FigureSink &sink) {
  std::optional<DotFigure> figure = dotNamed(instructionName(op));
  if (!figure || op->getNumResults() != 1)
    return;
  auto sums = mlir::dyn_cast<mlir::VectorType>(op->getResult(0).getType());
  if (!sums || !llvm::is_contained({4, 8, 16}, sums.getNumElements()))
    return;
  figure->lanes = sums.getNumElements();
  sink.add(*figure, "What " + figure->instruction + " computes", Interest::Central);
}

FigureReader dotReader() { return {.ofOp = readOp}; }

} // namespace tilescope
