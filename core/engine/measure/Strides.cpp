#include "core/engine/measure/Strides.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <set>

namespace tilescope {
namespace {

using llvm::SCEV;
using llvm::SCEVAddRecExpr;

constexpr uint64_t lineBytes = 64, pageBytes = 4096;
/// A loop this short is a tile's.
constexpr uint64_t fewRows = 64;

OpNumber opOf(const llvm::Instruction &instruction) {
  return instruction.getDebugLoc() ? instruction.getDebugLoc().getLine() : 0;
}

/// The pointer and the type of a load or a store, masked or not. Else two nulls.
std::pair<llvm::Value *, llvm::Type *> accessOf(llvm::Instruction &instruction) {
  if (llvm::Value *pointer = llvm::getLoadStorePointerOperand(&instruction))
    return {pointer, llvm::getLoadStoreType(&instruction)};
  auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call && call->getIntrinsicID() == llvm::Intrinsic::masked_load)
    return {call->getArgOperand(0), call->getType()};
  if (call && call->getIntrinsicID() == llvm::Intrinsic::masked_store)
    return {call->getArgOperand(1), call->getArgOperand(0)->getType()};
  return {};
}

/// Each access reads its memref's descriptor anew, which hides that the fields stay the same.
void seeThroughDescriptors(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (llvm::Value *same = llvm::simplifyInstruction(&instruction, function.getDataLayout()))
      instruction.replaceAllUsesWith(same);
}

class StrideFinder {
public:
  explicit StrideFinder(llvm::Function &function)
      : dominators(function), loops(dominators),
        allLibraries(function.getParent()->getTargetTriple()), libraries(allLibraries),
        assumptions(function), evolution(function, libraries, assumptions, dominators, loops) {
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto [pointer, type] = accessOf(instruction); pointer)
        follow(evolution.getSCEV(pointer),
               function.getDataLayout().getTypeStoreSize(type).getKnownMinValue(),
               opOf(instruction));
  }

  void addStrides(uint64_t cacheBytes, std::vector<Stride> &strides) {
    for (const auto &[key, walk] : walks) {
      auto [loop, step, buffer] = key;
      uint64_t bytes = magnitudeOf(step).value_or(0);
      std::optional<uint64_t> rows = magnitudeOf(evolution.getBackedgeTakenCount(loop));
      if (bytes && (bytes < lineBytes || bytes < 4 * walk.bytesUsed))
        continue;
      // Rows that are a power of two apart crowd into a few of the cache's sets.
      uint64_t crowding = std::clamp(bytes & -bytes, lineBytes, pageBytes);
      uint64_t rowsInCache = cacheBytes / std::max(crowding, walk.bytesUsed);
      if (rows ? *rows > std::max(rowsInCache, fewRows) : spansWholeSize(*loop))
        strides.push_back({opOf(*loop->getHeader()->getTerminator()), walk.access, bytes,
                           walk.bytesUsed, bytes && rows});
    }
  }

private:
  /// The accesses to one buffer that move alike.
  struct Walk {
    OpNumber access = 0;
    uint64_t bytesUsed = 0;
    std::set<const SCEV *> addresses;
  };

  static std::optional<uint64_t> magnitudeOf(const SCEV *value) {
    const auto *constant = llvm::dyn_cast<llvm::SCEVConstant>(value);
    return constant ? std::optional(constant->getAPInt().abs().getLimitedValue()) : std::nullopt;
  }

  /// Whether the bound is the same all through the nest, which a tile's is not.
  bool spansWholeSize(const llvm::Loop &loop) {
    auto *branch = llvm::dyn_cast<llvm::BranchInst>(loop.getHeader()->getTerminator());
    auto *test = branch && branch->isConditional()
                     ? llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition())
                     : nullptr;
    return test && evolution.isLoopInvariant(evolution.getSCEV(test->getOperand(1)),
                                             loop.getOutermostLoop());
  }

  bool movesAlongRowFurtherOut(const SCEV *address, uint64_t run) {
    while (const auto *moving = llvm::dyn_cast<SCEVAddRecExpr>(address)) {
      if (magnitudeOf(moving->getStepRecurrence(evolution)).value_or(UINT64_MAX) <= run)
        return true;
      address = moving->getStart();
    }
    return false;
  }

  /// Goes outwards through the loops that extend a `run` of adjacent bytes, to the first that
  /// jumps.
  void follow(const SCEV *address, uint64_t run, OpNumber access) {
    while (const auto *moving = llvm::dyn_cast<SCEVAddRecExpr>(address)) {
      const SCEV *step = moving->getStepRecurrence(evolution);
      std::optional<uint64_t> bytes = magnitudeOf(step);
      if (!bytes && !movesAlongRowFurtherOut(moving->getStart(), std::max(run, lineBytes)))
        return;
      if (!bytes || *bytes > run) {
        Walk &walk = walks[{moving->getLoop(), step, evolution.getPointerBase(address)}];
        walk.access = walk.access ? walk.access : access;
        walk.bytesUsed += walk.addresses.insert(address).second ? run : 0;
        return;
      }
      std::optional<uint64_t> trips =
          magnitudeOf(evolution.getBackedgeTakenCount(moving->getLoop()));
      if (!trips || *trips == 0 || *trips > pageBytes)
        return;
      run += *bytes * (*trips - 1);
      if (run >= pageBytes / 4)
        return;
      address = moving->getStart();
    }
  }

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl allLibraries;
  llvm::TargetLibraryInfo libraries;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution evolution;
  /// By loop, step and buffer.
  llvm::MapVector<std::tuple<const llvm::Loop *, const SCEV *, const SCEV *>, Walk> walks;
};

} // namespace

std::vector<Stride> findStrides(const llvm::Module &module, uint64_t firstCacheBytes) {
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  std::vector<Stride> strides;
  for (llvm::Function &function : *copy) {
    if (function.size() < 2)
      continue;
    seeThroughDescriptors(function);
    StrideFinder(function).addStrides(firstCacheBytes, strides);
  }
  return strides;
}

} // namespace tilescope
