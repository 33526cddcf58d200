#include "core/engine/targets/xegpu/Network.h"

#include "core/base/Error.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>
#include <set>

using namespace mlir;

namespace tilescope {

Operation *ownerOf(Subject subject) {
  if (auto value = dyn_cast<Value>(subject))
    return value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
  return cast<Operation *>(subject);
}

/// The op in whose region the subject is.
static Operation *holderOf(Subject subject) {
  auto value = dyn_cast<Value>(subject);
  return value && isa<BlockArgument>(value) ? ownerOf(subject) : ownerOf(subject)->getParentOp();
}

Network::Network(FunctionOpInterface function) {
  function->walk<WalkOrder::PreOrder>([&](Operation *op) { addLinks(op); });
}

void Network::addLinks(Operation *op) {
  auto link = [&](OpOperand &use, Subject to, std::string label, bool backEdge = false) {
    subjects.insert(use.get());
    subjects.insert(to);
    links.push_back({use.get(), to, &use, std::move(label), backEdge});
  };
  for (OpOperand &use : op->getOpOperands()) {
    if (!xe::isVector(use.get()))
      continue;
    xe::Carried carried = xe::carriedFrom(use);
    bool yields = op->hasTrait<OpTrait::IsTerminator>();
    for (Value value : carried.values)
      if (yields || isa<BlockArgument>(value))
        link(use, value, yields ? "yield" : "init",
             isa<scf::YieldOp>(op) && isa<BlockArgument>(value));
    if (!carried.values.empty())
      continue;
    bool gives = op->getNumResults() > 0 && xe::isVector(op->getResult(0));
    link(use, gives ? Subject(op->getResult(0)) : Subject(op),
         isa<xegpu::DpasOp>(op) ? formatText("dpas {0}", "ABC"[use.getOperandNumber()])
                                : xe::ruleName(op));
  }
  if (op->getNumRegions() == 0)
    for (Value result : llvm::make_filter_range(op->getResults(), xe::isVector))
      subjects.insert(result);
}

void Network::replace(llvm::function_ref<Subject(Subject)> replacement) {
  for (Subject subject : subjects.takeVector()) {
    Subject other = replacement(subject);
    if (other)
      subjects.insert(other);
    if (other == subject)
      continue;
    replaced[subject] = other;
    if (size_t weight = weightOf(subject); other)
      absorbed[other] += weight;
  }
  std::set<std::tuple<Subject, Subject, std::string>> seen;
  for (Link link : std::exchange(links, {})) {
    bool wasLoop = link.from == link.to;
    std::tie(link.from, link.to) = std::pair(standIn(link.from), standIn(link.to));
    if (link.from && link.to && (wasLoop || link.from != link.to) &&
        seen.emplace(link.from, link.to, link.label).second)
      links.push_back(std::move(link));
  }
}

Subject Network::standIn(Subject subject) const {
  while (subject && replaced.contains(subject))
    subject = replaced.lookup(subject);
  return subject;
}

void Network::fold(llvm::function_ref<bool(Operation *)> isFolded) {
  replace([&](Subject subject) {
    for (Operation *op = holderOf(subject); !isa<FunctionOpInterface>(op); op = op->getParentOp())
      if (isFolded(op))
        subject = op;
    return subject;
  });
}

void Network::mergeAlike(const xe::Propagation &propagation, const DenseSet<Subject> &apart,
                         Subject preferred) {
  DenseMap<Subject, SmallVector<Subject>> operands;
  for (const Link &link : links)
    if (!link.backEdge && !ownerOf(link.from)->hasTrait<OpTrait::ConstantLike>())
      operands[link.to].push_back(link.from);

  using Key = std::tuple<Operation *, StringRef, const void *, std::string, std::set<Subject>>;
  std::map<Key, Subject> firstOfKind;
  DenseMap<Subject, Subject> first;
  for (Subject subject : subjects) {
    Operation *op = ownerOf(subject);
    auto value = dyn_cast<Value>(subject);
    if (apart.contains(subject) || (!value && op->getNumRegions() > 0)) {
      first[subject] = subject;
    } else if (subject == preferred || !op->hasTrait<OpTrait::ConstantLike>()) {
      const xe::Decision *decision = value ? propagation.find(value) : nullptr;
      Key key{holderOf(subject),
              op->getName().getStringRef(),
              value ? value.getType().getAsOpaquePointer() : nullptr,
              decision ? decision->tiling.brief(propagation.context.kind) : "",
              {}};
      for (Subject operand : operands.lookup(subject))
        std::get<std::set<Subject>>(key).insert(first.lookup(operand));
      first[subject] = firstOfKind.try_emplace(key, subject).first->second;
    }
  }
  replace([&](Subject subject) {
    Subject like = first.lookup(subject);
    return like && like == first.lookup(preferred) ? preferred : like;
  });
}

void Network::keepNear(ArrayRef<Subject> first, size_t limit) {
  DenseMap<Subject, SmallVector<Subject>> neighbours;
  for (const Link &link : links) {
    neighbours[link.from].push_back(link.to);
    neighbours[link.to].push_back(link.from);
  }
  llvm::SetVector<Subject> kept;
  for (Subject subject : first.take_front(std::max<size_t>(1, limit / 2)))
    if (subjects.contains(standIn(subject)))
      kept.insert(standIn(subject));
  for (size_t next = 0; next < kept.size(); ++next)
    for (Subject other : neighbours.lookup(kept[next]))
      if (kept.size() < limit)
        kept.insert(other);
  replace([&](Subject subject) { return kept.contains(subject) ? subject : Subject(); });
}

} // namespace tilescope
