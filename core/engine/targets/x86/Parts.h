// What Hooks.cpp registers.
#pragma once

#include "core/engine/targets/TargetHooks.h"

namespace tilescope {

FigureReader amxTileReader();
FigureReader checklistReader();
FigureReader dotReader();
FigureReader shuffleReader();

/// It knows `ContractionToAMX` and `VectorContractToPackedTypeDotProduct`, on `vector.contract`.
std::optional<Checklist> x86ChecklistOf(mlir::Operation *op, llvm::StringRef pattern);
Holder x86HolderFor(const Program &program);
CodeHooks x86CodeHooks();

} // namespace tilescope
