#include "core/engine/Origins.h"

#include "core/engine/PrintedModule.h"

#include "llvm/ADT/MapVector.h"
#include "mlir/IR/OpDefinition.h"

#include <map>

namespace tilescope {
namespace {

using Written = SourceNames::Written;

/// An op or a block argument of the step.
struct Present {
  const void *key;
  std::optional<mlir::OperationName> op;
  llvm::SmallVector<mlir::Type, 1> types;
  unsigned depth;
  const Written *heirOf = nullptr;
};

bool isConstant(std::optional<mlir::OperationName> op) {
  return op && op->hasTrait<mlir::OpTrait::ConstantLike>();
}

/// Finds the heirs among all that stems from one location.
class Succession {
public:
  Succession(llvm::ArrayRef<Written> written, llvm::MutableArrayRef<Present> present)
      : written(written), present(present), claimed(written.size()) {}

  void settle() {
    pairAlike(/*sameTypes=*/true);
    if (written.size() == 1 && !claimed.front())
      claimByType();
    pairAlike(/*sameTypes=*/false);
    if (written.size() == 1 && present.size() == 1 && !claimed.front() && mayInherit(present[0]) &&
        present[0].types.size() == written[0].types.size())
      claim(0, present[0]);
  }

private:
  void claim(size_t index, Present &heir) {
    claimed[index] = true;
    heir.heirOf = &written[index];
  }

  /// A constant that was made for an op is an ingredient, whatever its type.
  bool mayInherit(const Present &each) const {
    return !isConstant(each.op) || isConstant(written.front().op);
  }

  /// Where a kind has as many members as it had in the file, the nth is the nth.
  void pairAlike(bool sameTypes) {
    auto kindOf = [&](const auto &each) {
      std::vector<const void *> kind{each.op ? each.op->getAsOpaquePointer() : nullptr};
      for (mlir::Type type : each.types)
        kind.push_back(sameTypes ? type.getAsOpaquePointer() : nullptr);
      return kind;
    };
    if (llvm::all_of(claimed, std::identity()))
      return;
    std::map<std::vector<const void *>, std::pair<std::vector<size_t>, std::vector<Present *>>>
        kinds;
    for (auto [index, each] : llvm::enumerate(written))
      if (!claimed[index])
        kinds[kindOf(each)].first.push_back(index);
    for (Present &each : present)
      if (auto kind = kinds.find(kindOf(each)); !each.heirOf && kind != kinds.end())
        kind->second.second.push_back(&each);
    for (auto &[kind, members] : kinds)
      if (members.first.size() == members.second.size())
        for (auto [index, heir] : llvm::zip(members.first, members.second))
          claim(index, *heir);
  }

  /// What replaces a value has its type, and comes last and outermost of what was made for it. Of
  /// copies of the op itself, the first counts.
  void claimByType() {
    const Written &old = written.front();
    auto rank = [&](const Present &each) { return std::pair(each.op != old.op, each.depth); };
    Present *best = nullptr;
    for (Present &each : present) {
      if (each.types != old.types || !mayInherit(each) || (old.types.empty() && each.op != old.op))
        continue;
      if (!best || rank(each) < rank(*best) || (rank(each) == rank(*best) && each.op != old.op))
        best = &each;
    }
    if (best)
      claim(0, *best);
  }

  llvm::ArrayRef<Written> written;
  llvm::MutableArrayRef<Present> present;
  llvm::SmallVector<bool> claimed;
};

using ByPlace = llvm::MapVector<mlir::Location, llvm::SmallVector<Present, 1>>;

/// In the order in which `SourceNames` meets them.
void gather(mlir::Operation *op, unsigned depth, const PrintedModule &printed,
            const SourceNames &source, ByPlace &byPlace) {
  auto add = [&](mlir::Location location, Present present) {
    if (auto places = source.placesIn(location); !places.empty())
      byPlace[places.front()].push_back(std::move(present));
  };
  if (!printed.shows(op))
    return;
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      for (mlir::BlockArgument argument : block.getArguments())
        if (printed.shows(argument))
          add(argument.getLoc(),
              {argument.getAsOpaquePointer(), std::nullopt, {argument.getType()}, depth + 1});
  add(op->getLoc(), {op, op->getName(), llvm::to_vector<1>(op->getResultTypes()), depth});
  for (mlir::Region &region : op->getRegions())
    for (mlir::Operation &nested : region.getOps())
      gather(&nested, depth + 1, printed, source, byPlace);
}

} // namespace

const Written &namesakeOf(llvm::ArrayRef<Written> written) {
  auto named = llvm::find_if(llvm::reverse(written),
                             [](const Written &each) { return !each.names.empty(); });
  return named == written.rend() ? written.back() : *named;
}

Origins::Origins(const PrintedModule &printed, const SourceNames &source) {
  ByPlace byPlace;
  gather(printed.module(), 0, printed, source, byPlace);
  for (auto &[place, present] : byPlace) {
    llvm::ArrayRef<Written> written = source.at(place);
    Succession(written, present).settle();
    const Written *namesake = mlir::isa<mlir::UnknownLoc>(place) ? nullptr : &namesakeOf(written);
    for (const Present &each : present)
      origins[each.key] = {each.heirOf ? each.heirOf : namesake, each.heirOf != nullptr};
  }
}

} // namespace tilescope
