#include "core/engine/measure/Findings.h"

#include "core/base/Error.h"
#include "core/engine/measure/LoopFaults.h"
#include "core/numerics/Compare.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Regex.h"

namespace tilescope {
namespace {

using Spot = SampledCode::Spot;

/// A cause with less of the time than this is not worth the user's.
constexpr double leastShare = 0.05;
/// The best kernels pack an operand, so moving data is a finding only once all of it takes this.
constexpr double leastShareOfMoving = 0.2;
constexpr double leastShareOfOneMove = 0.005, leastExtraWork = 1.15;
/// A remainder's loop is narrow or short by its nature, so that is a finding only in a main loop.
constexpr double leastShareOfShape = 0.2;

bool isOfTileShape(const SpeedFinding &fault) {
  return fault.kind == "narrow" || fault.kind == "latency" || fault.kind == "loads";
}

bool allocates(llvm::StringRef function) {
  return llvm::is_contained({"malloc", "aligned_alloc", "realloc", "free"}, function);
}

bool copies(llvm::StringRef function) {
  return llvm::is_contained({"memcpy", "memmove", "memset", "memrefCopy"}, function);
}

bool isMathFunction(llvm::StringRef function) {
  static const llvm::Regex names("^(a?(sin|cos|tan)h?|atan2|exp|exp2|expm1|log|log2|log10|log1p|"
                                 "pow|erfc?|cbrt|fmod)f?$");
  return names.match(function);
}

class CauseFinder {
public:
  explicit CauseFinder(const SampledCode &sampled) : sampled(sampled), ops(sampled.ops) {
    for (const MachineLoop &loop : sampled.loops)
      if (loop.facts.share > 0 && onlyMovesData(loop))
        movingLoops.insert(&loop);
    llvm::for_each(sampled.spots, [&](const Spot &spot) { assign(spot); });
  }

  std::vector<SpeedFinding> find(const Effort &effort) {
    addPlain();
    addLoopFaults();
    addMathCalls();
    bool namesMoves = addMoves();
    addAllocations(namesMoves);
    if (!addStrides(effort, namesMoves))
      addStalls(effort);
    addPadding(effort.extraWork);
    std::ranges::stable_sort(findings, std::greater(), &SpeedFinding::share);
    return std::move(findings);
  }

private:
  /// The time of one op, and the library function that most of it was in.
  struct Cost {
    double share = 0, largest = 0;
    llvm::StringRef library;
    OpNumber op = 0;

    void add(const Spot &spot) {
      share += spot.share;
      if (spot.share > largest)
        std::tie(largest, library, op) = std::tuple(spot.share, spot.library, spot.op);
    }
  };

  bool onlyMovesData(const MachineLoop &loop) const {
    auto computes = [&](size_t index) { return ops[sampled.code.instructions[index].op].computes; };
    return loop.facts.stores && !loop.facts.operations && !loop.facts.calls &&
           loop.facts.innermost && llvm::none_of(loop.body, computes);
  }

  /// Each sample has at most one kind of cause.
  void assign(const Spot &spot) {
    if (sampled.isPlain(spot))
      plain[ops[spot.op].role == StepOp::Plain ? spot.op : spot.loop->op].add(spot);
    else if (allocates(spot.library))
      allocations[spot.loop].add(spot);
    else if (copies(spot.library) || ops[spot.op].movesData())
      moves[spot.op].add(spot);
    else if (movingLoops.contains(spot.loop))
      moves[spot.loop->op].add(spot);
    else if (!spot.library.empty() && (ops[spot.op].computes || isMathFunction(spot.library)))
      mathCalls[spot.loop].add(spot);
    else if (spot.loop && spot.library.empty())
      inLoops[spot.loop] += spot.share;
  }

  /// Findings of one kind at one place add up, as those of a loop and of its remainder do.
  static void merge(std::vector<SpeedFinding> &list, SpeedFinding finding, bool bySourceLine) {
    auto same = llvm::find_if(list, [&](const SpeedFinding &other) {
      bool samePlace = bySourceLine ? other.place.line == finding.place.line &&
                                          other.place.op == finding.place.op
                                    : other.place == finding.place;
      return other.kind == finding.kind && samePlace;
    });
    if (same == list.end())
      list.push_back(std::move(finding));
    else
      same->share += finding.share;
  }

  void keepLarge(std::vector<SpeedFinding> list) {
    llvm::copy_if(list, std::back_inserter(findings),
                  [](const SpeedFinding &finding) { return finding.share >= leastShare; });
  }

  static const char *cureForPlain(const StepOp &op) {
    if (op.role == StepOp::Rows)
      return "Lower it with apply_patterns.vector.transfer_to_scf full_unroll = true, or "
             "convert-vector-to-scf{full-unroll}.";
    if (op.place.op == "vector.contract")
      return "Lower it with apply_patterns.vector.lower_contraction lowering_strategy = "
             "\"outerproduct\", or to dot products.";
    if (op.place.op == "vector.multi_reduction")
      return "Make a contraction of it with apply_patterns.vector.reduction_to_contract, or lower "
             "it with apply_patterns.vector.lower_multi_reduction.";
    return "Lower it with transform.structured.lower_pack and lower_unpack, or tile-lower-packs.";
  }

  void addPlain() {
    std::vector<SpeedFinding> list;
    for (const auto &[number, cost] : plain) {
      const StepOp &op = ops[number];
      merge(list,
            {"plain-lowering", op.place, cost.share, op.place.op + " is not lowered yet",
             formatText("The schedule leaves {0} to Tilescope, which runs it as plain loops over "
                        "single elements. That time says nothing of the schedule's speed.",
                        op.place.op),
             cureForPlain(op)},
            /*bySourceLine=*/true);
    }
    keepLarge(std::move(list));
  }

  /// The time of the loops of `stride` that wait for their loads more than for their multiplies.
  double shareOf(const Stride &stride, bool movesAreNamed) const {
    double share = 0;
    for (const Spot &spot : sampled.spots) {
      if (!spot.loop || sampled.isPlain(spot) || !ops.holds(stride.loop, spot.loop->op))
        continue;
      bool isMove = ops[spot.op].movesData() || movingLoops.contains(spot.loop);
      if (spot.loop->facts.multiplies <= spot.loop->facts.loads && spot.library.empty() &&
          !(isMove && movesAreNamed))
        share += spot.share;
    }
    return share;
  }

  /// Returns whether there were any.
  bool addStrides(const Effort &effort, bool movesAreNamed) {
    // About what a walk along the rows takes, with all data from memory.
    constexpr double leastCyclesForLine = 12, lineBytes = 64;
    bool isLarge = effort.argumentBytes > 2 * uint64_t(Machine::host().l2Bytes);
    llvm::DenseSet<OpNumber> named;
    for (const Stride &stride : effort.strides) {
      double share = shareOf(stride, movesAreNamed);
      bool isSlow = effort.cycles * share > leastCyclesForLine * effort.argumentBytes / lineBytes;
      if (share < leastShareOfShape || !isSlow || !(stride.isStatic || isLarge) ||
          !named.insert(stride.loop).second)
        continue;
      findings.push_back(
          {"stalls", ops[stride.loop].place, share, "the loop strides across the rows of a buffer",
           formatText(
               "From one iteration to the next, {0} moves on by {1} and uses {2} of them. "
               "The loop meets more rows than the first cache holds, so it waits for memory.",
               describe(ops[stride.access].place),
               stride.bytes ? formatText("{0:N} bytes", stride.bytes) : "a whole row's bytes",
               stride.bytesUsed),
           "Interchange the loops so that the inner one walks along the rows. Where another buffer "
           "needs the present order, as in a transpose, tile both loops."});
    }
    return !named.empty();
  }

  /// The operations of one iteration that are surely the program's: no conversions or addresses.
  uint32_t sumsAndProductsIn(const MachineLoop &loop) const {
    uint32_t operations = 0;
    for (size_t index : loop.body) {
      const Instruction &each = sampled.code.instructions[index];
      const InstructionKind &kind = each.kind;
      if ((kind.onFloats || ops[each.op].computes) &&
          (kind.multiplies() || kind.work == InstructionKind::Add))
        operations += kind.operations;
    }
    return operations;
  }

  /// The hottest loop is credited with all the arithmetic, so its iterations take at least as long
  /// as is found here.
  void addStalls(const Effort &effort) {
    constexpr double leastShareOfStalling = 0.5, leastDelay = 1.5;
    // Where the data fits in a core's own caches, a delay is more likely another program's doing.
    if (sampled.loops.empty() || effort.argumentBytes <= 2 * uint64_t(Machine::host().l2Bytes))
      return;
    const MachineLoop &loop = sampled.loops.front();
    const LoopFacts &facts = loop.facts;
    double share = 0, operations = sumsAndProductsIn(loop);
    for (const MachineLoop &other : sampled.loops)
      share += areCopies(facts, other.facts) ? inLoops.lookup(&other) : 0;
    if (share < leastShareOfStalling || !facts.cycles || !facts.loads || operations == 0 ||
        effort.operations == 0 || !llvm::all_of(facts.faults, isOfTileShape))
      return;
    double cycles = effort.cycles * share / (effort.operations / operations);
    if (cycles < leastDelay * *facts.cycles)
      return;
    findings.push_back(
        {"stalls", facts.place, share, "the loop stalls, most likely on memory",
         formatText("An iteration takes at least {0:F0} cycles, where its instructions need {1:F1} "
                    "with all data in the first cache.",
                    cycles, *facts.cycles),
         "Traffic shows which buffer misses. Walk along its rows, tile the outer loops so that it "
         "is used again while it is in a cache, or pack it."});
  }

  void addLoopFaults() {
    std::vector<SpeedFinding> list;
    for (const MachineLoop &loop : sampled.loops) {
      if (!inLoops.contains(&loop) || mathCalls.contains(&loop))
        continue;
      for (SpeedFinding fault : loop.facts.faults) {
        fault.share = inLoops[&loop];
        bool ofOneOp =
            fault.kind == "scalar" && llvm::StringRef(fault.place.op).starts_with("linalg.");
        merge(list, std::move(fault), /*bySourceLine=*/ofOneOp);
      }
    }
    std::erase_if(list, [](const SpeedFinding &fault) {
      return isOfTileShape(fault) && fault.share < leastShareOfShape;
    });
    keepLarge(std::move(list));
  }

  void addMathCalls() {
    std::vector<SpeedFinding> list;
    for (const auto &[loop, cost] : mathCalls) {
      const OpPlace &place = ops[cost.op].place;
      SpeedFinding finding{
          "scalar",
          place,
          cost.share + inLoops.lookup(loop),
          formatText("{0} is called for each element", cost.library),
          formatText("{0} is left scalar: it calls {1} for one element at a time.", place.op,
                     cost.library),
          "Vectorize the op, and expand its math functions into vector arithmetic, as "
          "tile-expand-ops does."};
      if (startsWithAny(cost.library, {"__trunc", "__extend"})) {
        finding.kind = "conversions";
        finding.message = formatText("The CPU cannot compute in the type of {0}, so a library "
                                     "converts each element.",
                                     place.op);
        finding.cure = cureForConversions;
      }
      merge(list, std::move(finding), /*bySourceLine=*/false);
    }
    keepLarge(std::move(list));
  }

  SpeedFinding describeMove(const StepOp &op, const Cost &cost) const {
    const std::string &name = op.place.op;
    auto finding = [&](const char *kind, const char *does, const char *more, const char *cure) {
      std::string title =
          formatText("{0} {1}", op.movesData() || !cost.library.empty() ? name : "a loop", does);
      return SpeedFinding{kind, op.place, cost.share, title, title + more + ".", cure};
    };
    if (op.role == StepOp::Transpose)
      return finding("transpose", "moves data", " into another order, as packing and unpacking do",
                     "Pack only an operand that is read many times, and fuse the transpose into "
                     "the loop that makes or uses the data.");
    if (op.role == StepOp::Fill || op.role == StepOp::Pad || cost.library == "memset")
      return finding("copy", "fills or pads a buffer", " in a pass over memory of its own",
                     "Fuse a fill into the loop that uses it. In place of padding, peel or mask "
                     "the last tile.");
    if (cost.library == "memrefCopy")
      return finding("copy", "copies with strides",
                     ", one element at a time through the runtime's memrefCopy",
                     "Avoid the copy by peeling in place of padding, and by computing into the "
                     "destination. Else bufferize with memcpy_op = \"linalg.copy\", which LLVM "
                     "vectorizes.");
    return finding("copy", "copies data", " and computes nothing with it",
                   "Compute into the destination, and fuse the copy with the op that makes or uses "
                   "the data. Why names the conflict behind a copy that bufferization made.");
  }

  /// Returns whether there were any.
  bool addMoves() {
    double total = 0;
    for (const Cost &cost : llvm::make_second_range(moves))
      total += cost.share;
    // A program that computes nothing is there to move data.
    if (total < leastShareOfMoving || llvm::none_of(ops.all(), std::mem_fn(&StepOp::computes)))
      return false;
    for (const auto &[op, cost] : moves)
      if (cost.share >= leastShareOfOneMove)
        findings.push_back(describeMove(ops[op], cost));
    return true;
  }

  /// Allocations outside loops are named beside the copies that they serve, however cheap.
  void addAllocations(bool besideCopies) {
    for (const auto &[loop, cost] : allocations) {
      if (!loop)
        continue;
      if (cost.share >= leastShare / 2)
        findings.push_back({"allocation", ops[allocationIn(*loop, cost.op)].place, cost.share,
                            "an allocation in a loop",
                            "Each iteration of a loop allocates a buffer on the heap.",
                            "Hoist it with buffer-loop-hoisting, put it on the stack with "
                            "promote-buffers-to-stack, or compute into the destination."});
    }
    auto isAllocation = [&](const StepOp &op) {
      return op.role == StepOp::Allocation && !ops.around(op.parent, StepOp::Loop);
    };
    size_t count = llvm::count_if(ops.all(), isAllocation);
    Cost once = allocations.lookup(nullptr);
    if (count > 1 && (besideCopies || once.share >= leastShareOfMoving))
      findings.push_back({"allocation", llvm::find_if(ops.all(), isAllocation)->place, once.share,
                          formatText("{0} allocations in each call", count),
                          formatText("Each call allocates {0} buffers.", count),
                          "Most go with the copies that fill them. eliminate-empty-tensors lets an "
                          "op write straight to its destination."});
  }

  /// The time may be mostly that of freeing, but the op to mend is the one that allocates.
  OpNumber allocationIn(const MachineLoop &loop, OpNumber otherwise) const {
    for (size_t index : loop.body)
      if (OpNumber op = sampled.code.instructions[index].op; ops[op].role == StepOp::Allocation)
        return op;
    return otherwise;
  }

  void addPadding(double extraWork) {
    const MachineLoop *hottest = nullptr;
    double multiplying = 0;
    for (const MachineLoop &loop : sampled.loops)
      if (loop.facts.multiplies && inLoops.contains(&loop)) {
        hottest = hottest ? hottest : &loop;
        multiplying += inLoops[&loop];
      }
    if (!hottest || extraWork < leastExtraWork)
      return;
    double wasted = 1 - 1 / extraWork;
    keepLarge({{"padding", hottest->facts.place, wasted * multiplying,
                percentText(wasted) + " of the arithmetic is on padding",
                formatText("The step does {0:F2} times the input's arithmetic. The rest is on "
                           "padding or masked lanes, or is done twice.",
                           extraWork),
                "Choose tile sizes that divide the op's sizes, or nearly so, or peel the last "
                "tile."}});
  }

  const SampledCode &sampled;
  const StepOps &ops;
  llvm::DenseSet<const MachineLoop *> movingLoops;
  llvm::MapVector<OpNumber, Cost> plain, moves;
  llvm::MapVector<const MachineLoop *, Cost> allocations, mathCalls;
  /// The time of each loop that has none of those causes.
  llvm::DenseMap<const MachineLoop *, double> inLoops;
  std::vector<SpeedFinding> findings;
};

} // namespace

std::vector<SpeedFinding> findCauses(const SampledCode &sampled, const Effort &effort) {
  return CauseFinder(sampled).find(effort);
}

} // namespace tilescope
