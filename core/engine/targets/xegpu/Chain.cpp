#include "core/engine/targets/xegpu/Chain.h"

#include "core/base/Error.h"
#include "passes/xegpu/LayoutMismatch.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tilescope {

using Origin = xe::Reason::Origin;

std::vector<mlir::Value> chainOf(const xe::Propagation &propagation, mlir::Value value) {
  constexpr size_t longest = 200;
  std::vector<mlir::Value> chain;
  // Each link was decided before the one that follows from it.
  for (; value && propagation.find(value) && chain.size() < longest;
       value = propagation.find(value)->reason.from)
    chain.push_back(value);
  return chain;
}

std::string describeDecision(const xe::Propagation &propagation, mlir::Value value,
                             ValueNamer name) {
  const auto &[tiling, reason] = *propagation.find(value);
  std::string subject = name(value), layout = tiling.brief(propagation.context.kind);
  mlir::Operation *op = reason.op;
  if (reason.origin == Origin::Written)
    return formatText("{0} has {1}, as {2} states.", subject, layout, xe::describeOp(op));
  if (reason.origin == Origin::SetUp)
    return formatText("{0} gets {1} from the set-up rule of {2}.", subject, layout,
                      xe::describeOp(op));
  if (!reason.from || reason.from == value)
    return formatText("{0} takes {1}, which {2} {3} for it.", subject, layout, xe::describeOp(op),
                      reason.stated ? "states" : "needs");
  if (llvm::isa<mlir::scf::SCFDialect>(op->getDialect()))
    return formatText("{0} takes {1} from {2}, since {3} hands one on as the other.", subject,
                      layout, name(reason.from), xe::describeOp(op));
  return formatText(reason.origin == Origin::Demand
                        ? "{0} takes {1} from its user {2}, by the {3} rule ({4})."
                        : "{0} takes {1} from its operand {2}, by the {3} rule ({4}).",
                    subject, layout, name(reason.from), xe::ruleName(op), xe::describeOp(op));
}

std::string describeChain(const xe::Propagation &propagation, mlir::Value value, ValueNamer name) {
  constexpr size_t mostLines = 12;
  std::vector<mlir::Value> chain = chainOf(propagation, value);
  std::vector<std::string> lines;
  for (auto [index, link] : llvm::enumerate(chain))
    if (index + 1 < mostLines || index + 1 == chain.size())
      lines.push_back(describeDecision(propagation, link, name));
    else if (index + 1 == mostLines)
      lines.push_back(formatText("It passes through {0} more values.", chain.size() - mostLines));
  return llvm::join(lines, "\n");
}

} // namespace tilescope
