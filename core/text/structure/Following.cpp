#include "core/text/structure/Following.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

Trail::Trail(const KeyedOps &step, Structure::Id first, Structure::Id end)
    : lead(first), name(step.ir.ops[first].name), multiplies(isProduct(step.ir.ops[first])) {
  for (Structure::Id op = first; op < end; ++op)
    kin[op] = false;
}

void Trail::advance(const KeyedOps &from, const KeyedOps &to) {
  Pairing pairing(from, to);
  Kin ofLead = pairing.follow({{lead, false}});
  Structure::Id itself = pairing.partnerOf(lead);
  kin = pairing.follow(kin);
  auto likeness = [&](const Kin::value_type &relative) {
    auto [id, guess] = relative;
    const Structure::Op &op = to.ir.ops[id];
    bool serves = op.operands.empty() || op.name.contains("cast") || op.name.contains("value") ||
                  op.name.contains("element");
    return std::tuple(id == itself, !guess, multiplies && isProduct(op), ofLead.contains(id),
                      op.name == name, !serves);
  };
  if (!kin.empty())
    lead = std::ranges::max_element(kin, {}, likeness)->first;
}

} // namespace tilescope
