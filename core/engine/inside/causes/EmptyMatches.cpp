#include "core/engine/inside/causes/EmptyMatches.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

#include <set>

using namespace mlir;

namespace tilescope {

/// What the ops that `match` searches hold in place of those that it names.
static std::string reasonFor(Operation *match, const transform::TransformState &state) {
  std::set<StringRef> held;
  for (Operation *root : state.getPayloadOps(match->getOperand(0)))
    root->walk([&](Operation *op) { held.insert(op->getName().getStringRef()); });
  if (held.empty())
    return "the handle that it searches is empty";
  auto names = match->getAttrOfType<ArrayAttr>("ops");
  if (!names || names.empty())
    return "no op meets its conditions";
  auto wanted = llvm::to_vector(names.getAsValueRange<StringAttr>());
  for (StringRef name : wanted)
    if (held.contains(name))
      return formatText("no {0} meets its other conditions", name);
  StringRef dialect = wanted.front().split('.').first;
  std::erase_if(held, [&](StringRef name) {
    return name.split('.').first != dialect || name.ends_with(".yield");
  });
  return formatText("there is no {0} at that point{1}{2}", llvm::join(wanted, " or "),
                    held.empty() ? "" : ", only ", llvm::join(held, ", "));
}

void EmptyMatches::transformEnded(Operation *op, const transform::TransformState &state,
                                  const Wording &wording) {
  if (op->getName().getStringRef() != "transform.structured.match" || op->use_empty())
    return;
  if (!state.getPayloadOps(op->getResult(0)).empty()) {
    byMatch[op].reset();
    return;
  }
  if (byMatch.contains(op))
    return;
  byMatch[op] =
      RootCause{.kind = RootCause::Kind::Match,
                .subject = placeOf(op),
                .verdict = "finds no op",
                .reason = reasonFor(op, state),
                .fix = "match the op as the passes and transform ops before it leave it",
                .evidence = {wording.evidence("gets an empty handle", *op->user_begin())}};
}

std::vector<RootCause> EmptyMatches::causes() const {
  std::vector<RootCause> causes;
  for (const std::optional<RootCause> &cause : llvm::make_second_range(byMatch))
    if (cause)
      causes.push_back(*cause);
  return causes;
}

} // namespace tilescope
