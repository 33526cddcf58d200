#include "core/engine/traffic/Origins.h"

#include "core/engine/Diagnostics.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/OriginTags.h"

#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tilescope::traffic {

SmallVector<Value> countersOf(Block *block) {
  SmallVector<Value> counters;
  for (Value argument : block->getArguments())
    if (!block->isEntryBlock() && argument.getType().isSignlessIntOrIndex())
      counters.push_back(argument);
  return counters;
}

static SmallVector<Value> variablesOf(Operation *op) {
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return loop.getLoopInductionVars().value_or(SmallVector<Value>());
  return op->hasSuccessors() ? countersOf(op->getBlock()) : SmallVector<Value>();
}

Origins::Origins(ModuleOp module, const SourceNames &names) {
  PrintedModule printed(module, names);
  // The names go by the locations, which are about to change.
  printed.naming();
  module.walk([&](Operation *op) {
    std::string name = op->getName().getStringRef().str();
    Origin origin{{name, sourcePosition(op->getLoc()).line, printed.lineOf(op)},
                  op->getNumResults() ? printed.nameOf(op->getResult(0)) : name};
    for (Value variable : variablesOf(op))
      origin.variables.push_back(printed.nameOf(variable));
    tagOrigin(op, OpId(origins.size()));
    origins.push_back(std::move(origin));
  });
}

const Origins::Origin &Origins::of(Operation *op) const {
  SmallVector<OpId, 2> ids = originsOf(op->getLoc());
  return origins[ids.empty() ? 0 : static_cast<size_t>(ids.front())];
}

} // namespace tilescope::traffic
