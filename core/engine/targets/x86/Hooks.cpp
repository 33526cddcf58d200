#include "core/engine/execute/Lowering.h"
#include "core/engine/figures/Accumulators.h"
#include "core/engine/targets/x86/Parts.h"
#include "passes/amx/Fit.h"
#include "passes/version/Names.h"

namespace tilescope {
namespace {

using version::spelled;

mlir::OpOperand *dotAccumulator(mlir::Operation *op) {
  llvm::StringRef name = instructionName(op);
  if (name == spelled("x86vector.avx512.dot") || name == spelled("x86vector.avx.dot.i8"))
    return operandAt(op, 0);
  if (name.starts_with(spelled("amx.tile_mul")))
    return operandAt(op, 2);
  bool isDotIntrinsic =
      name.starts_with("llvm.x86.") && name.contains("dp") && !name.contains(".dp.");
  if (!isDotIntrinsic)
    return nullptr;
  // An intrinsic on tiles takes their three sizes first.
  return operandAt(op, name.contains(".tdp") ? 3 : 0);
}

std::vector<Machine> machinesFor(mlir::ModuleOp module) {
  std::vector<Machine> machines;
  if (holdsOps(module, {spelled("amx."), spelled("x86vector."), "llvm.x86."}))
    for (const char *cpu : {"native", "sapphirerapids", "graniterapids", "diamondrapids"})
      machines.push_back(llvm::cantFail(Machine::named(cpu)));
  return machines;
}

Registered<TargetHooks>
    hooks({.order = 20,
           .units = {{"host", "the vector kernels", "convert-linalg-to-loops"},
                     {"pack", "the vector kernels", "convert-linalg-to-loops"},
                     {"vnni", "the vector kernels", "convert-linalg-to-loops"},
                     {"amx", "the AMX tiles", "tile-contract-to-dot", checkTileTypes}},
           .figures = {checklistReader(), amxTileReader(), dotReader(), shuffleReader()},
           .checklistOf = x86ChecklistOf,
           .holderFor = x86HolderFor,
           .accumulatorOf = dotAccumulator,
           .machinesFor = machinesFor,
           .vectorDialects = {{spelled("amx."), spelled("enable-amx")},
                              {spelled("x86vector."), spelled("enable-x86vector")}},
           .code = x86CodeHooks()});

} // namespace
} // namespace tilescope
