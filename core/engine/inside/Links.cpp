#include "core/engine/inside/Links.h"

#include "core/engine/inside/OriginTags.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tilescope {
namespace {

class Linker {
public:
  Linker(llvm::ArrayRef<FormerOp> before, llvm::ArrayRef<mlir::Operation *> after, OpId firstNew,
         IdOf idOf)
      : before(before), after(after), firstNew(firstNew), idOf(idOf) {
    for (mlir::Operation *op : after)
      present[idOf(op)] = op;
    for (const FormerOp &op : before)
      former[op.id] = &op;
  }

  /// A new op comes from the ops that its location names, or else probably from where its user
  /// does.
  void linkNewOps() {
    llvm::DenseMap<mlir::Operation *, OpId> guessed;
    auto originOf = [&](mlir::Operation *op) {
      if (!op || idOf(op) < firstNew)
        return idOf(op);
      llvm::SmallVector<OpId, 2> origins = originsOf(op->getLoc());
      return origins.empty() ? guessed.lookup_or(op, noOp) : origins.front();
    };
    for (mlir::Operation *op : llvm::reverse(after)) {
      if (idOf(op) < firstNew)
        continue;
      llvm::SmallVector<OpId, 2> origins = originsOf(op->getLoc());
      for (OpId origin : origins)
        links.push_back({origin, idOf(op), false});
      if (!origins.empty() || op->hasTrait<mlir::OpTrait::ConstantLike>())
        continue;
      OpId guess = op->use_empty() ? noOp : originOf(*op->user_begin());
      for (mlir::Operation *parent = op->getParentOp(); guess == noOp && parent;
           parent = parent->getParentOp())
        guess = originOf(parent);
      guessed[op] = guess;
      links.push_back({guess, idOf(op), true});
    }
  }

  /// An op that is gone became whatever its users use now. That covers CSE and folding.
  void linkReplacedOps() {
    llvm::DenseSet<OpId> hasHeir;
    for (const History::Link &link : links)
      hasHeir.insert(link.from);

    // Users come before their operands here, so a chain of merged ops is followed to its start.
    llvm::DenseMap<OpId, std::pair<mlir::Operation *, bool>> replacement;
    for (const FormerOp &user : llvm::reverse(before)) {
      auto [now, guess] = present.contains(user.id) ? std::pair(present[user.id], false)
                                                    : replacement.lookup(user.id);
      if (!now)
        continue;
      if (idOf(now) != user.id && !hasHeir.contains(user.id) && !(guess && user.isConstant))
        links.push_back({user.id, idOf(now), guess});
      if (idOf(now) != user.id && !guess)
        replaced.insert(user.id);
      // A new op of the same name may have its operands from anywhere.
      bool alike = !guess && idOf(now) < firstNew && now->getName() == user.name &&
                   now->getNumOperands() == user.definers.size();
      for (auto [position, definer] : llvm::enumerate(user.definers)) {
        if (definer == noOp || present.contains(definer))
          continue;
        if (!alike) // It was probably absorbed along with its user.
          replacement.try_emplace(definer, now, true);
        else if (mlir::Operation *instead = now->getOperand(position).getDefiningOp())
          replacement[definer] = {instead, false};
      }
    }
  }

  /// An op that computes what its body does has become whatever that body has.
  void linkThroughBodies() {
    Heirs heirs = heirsSoFar(/*onlyArithmetic=*/true);
    for (const FormerOp &op : before) {
      const FormerOp *parent = parentOf(op);
      if (!parent || parent->arithmetic == Arithmetic::None || op.arithmetic == Arithmetic::None ||
          present.contains(parent->id) || heirs.contains(parent->id))
        continue;
      if (present.contains(op.id))
        links.push_back({parent->id, op.id, false});
      for (const History::Link &link : heirs.lookup(op.id))
        links.push_back({parent->id, link.to, link.guess});
    }
  }

  /// Arithmetic that was needed, and has left no arithmetic, has probably gone into what its user
  /// became, as a multiply goes into an FMA, or else into what an op around it became.
  void linkAbsorbedArithmetic() {
    Heirs working = heirsSoFar(/*onlyArithmetic=*/true), all = heirsSoFar(/*onlyArithmetic=*/false);
    // For each op that is needed, the nearest op that it feeds which left arithmetic, or `noOp`.
    llvm::DenseMap<OpId, OpId> absorbers;
    for (const FormerOp &op : llvm::reverse(before)) {
      if (!op.isRoot && !absorbers.contains(op.id))
        continue;
      bool gone = !present.contains(op.id);
      OpId absorber = gone ? absorbers.lookup_or(op.id, noOp) : noOp;
      if (gone && working.contains(op.id)) {
        absorber = op.id;
      } else if (gone && op.arithmetic != Arithmetic::None && !replaced.contains(op.id)) {
        bool found = absorber != noOp && guessAmong(op, working.at(absorber));
        if (!found)
          guessFromAncestors(op, working, all);
      }
      for (OpId definer : op.definers)
        if (definer != noOp && absorbers.lookup_or(definer, noOp) == noOp)
          absorbers[definer] = absorber;
    }
  }

  std::vector<History::Link> links;

private:
  using Heirs = llvm::DenseMap<OpId, llvm::SmallVector<History::Link, 1>>;

  const FormerOp *parentOf(const FormerOp &op) const {
    return op.parent == noOp ? nullptr : former.lookup(op.parent);
  }

  Heirs heirsSoFar(bool onlyArithmetic) const {
    Heirs heirs;
    for (const History::Link &link : links)
      if (link.from != noOp &&
          (!onlyArithmetic || arithmeticOf(present.at(link.to)) != Arithmetic::None))
        heirs[link.from].push_back(link);
    return heirs;
  }

  /// Links `op` to those of another op's heirs that can do its work, and says whether any can.
  bool guessAmong(const FormerOp &op, llvm::ArrayRef<History::Link> heirs) {
    // The limit keeps the links in proportion to the ops.
    constexpr size_t heirLimit = 256;
    size_t count = links.size();
    for (const History::Link &link : heirs.take_front(heirLimit))
      if (Arithmetic does = arithmeticOf(present.at(link.to));
          does == op.arithmetic || does == Arithmetic::MultiplyAdd)
        links.push_back({op.id, link.to, true});
    return links.size() > count;
  }

  void guessFromAncestors(const FormerOp &op, const Heirs &working, const Heirs &all) {
    for (const FormerOp *around = parentOf(op); around; around = parentOf(*around)) {
      if (auto heirs = working.find(around->id);
          heirs != working.end() && guessAmong(op, heirs->second))
        return;
      if (present.contains(around->id))
        return;
      // A region may turn into one opaque op, as a GPU module does into its binary.
      auto heirs = all.find(around->id);
      if (heirs != all.end() && heirs->second.size() == 1 &&
          present.at(heirs->second.front().to)->getNumRegions() == 0)
        return links.push_back({op.id, heirs->second.front().to, true});
    }
  }

  llvm::ArrayRef<FormerOp> before;
  llvm::ArrayRef<mlir::Operation *> after;
  OpId firstNew;
  IdOf idOf;
  llvm::DenseMap<OpId, mlir::Operation *> present;
  llvm::DenseMap<OpId, const FormerOp *> former;
  /// The ops whose users are known to use another op instead.
  llvm::DenseSet<OpId> replaced;
};

} // namespace

FormerOp rememberOp(mlir::Operation *op, IdOf idOf) {
  bool isRoot = op->hasTrait<mlir::OpTrait::IsTerminator>() || op->getNumRegions() > 0 ||
                !mlir::isMemoryEffectFree(op);
  auto definerOf = [&](mlir::Value value) { return idOf(value.getDefiningOp()); };
  return {idOf(op),
          idOf(op->getParentOp()),
          op->getName(),
          op->hasTrait<mlir::OpTrait::ConstantLike>(),
          arithmeticOf(op),
          isRoot,
          llvm::map_to_vector<3>(op->getOperands(), definerOf)};
}

std::vector<History::Link> linkOps(llvm::ArrayRef<FormerOp> before,
                                   llvm::ArrayRef<mlir::Operation *> after, OpId firstNew,
                                   IdOf idOf) {
  Linker linker(before, after, firstNew, idOf);
  linker.linkNewOps();
  linker.linkReplacedOps();
  linker.linkThroughBodies();
  linker.linkAbsorbedArithmetic();
  return std::move(linker.links);
}

} // namespace tilescope
