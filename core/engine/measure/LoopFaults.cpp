#include "core/engine/measure/LoopFaults.h"

#include "core/base/Error.h"

namespace tilescope {
namespace {

using Fault = std::optional<SpeedFinding>;

class LoopJudge {
public:
  LoopJudge(const MachineLoop &loop, const Disassembly &code, const StepOps &ops,
            const Machine &machine)
      : loop(loop), facts(loop.facts), op(ops[loop.op]), code(code), ops(ops), machine(machine) {}

  /// A loop that the schedule has not vectorized has no other fault worth naming.
  Fault leftScalar() const {
    uint32_t packed = count([](auto &each) { return each.kind.computes() && !each.kind.scalar; });
    uint32_t scalar = count([](auto &each) { return each.kind.scalar; });
    bool oneAtATime = scalar > 2 * packed;
    // Integers in general registers look like addresses, so there the IR tells.
    if (facts.innermost && !facts.calls &&
        !count([](auto &each) { return each.kind.bits || each.kind.onTiles; }))
      oneAtATime |= firstOp(&StepOp::computes) != nullptr;
    if (op.role == StepOp::Structured && (oneAtATime || op.contracts))
      return unscheduled(op, oneAtATime);
    const StepOp *worker = firstOp(&StepOp::computes);
    if (!oneAtATime || !worker)
      return std::nullopt;
    if (worker->role == StepOp::Structured)
      return unscheduled(*worker, true);
    if (2 * count([&](auto &each) { return each.kind.scalar && ops[each.op].foldsLanes; }) > scalar)
      return fault("reduction", "the loop reduces its vectors lane by lane",
                   "Each iteration reduces vectors to single elements. Floats are taken in their "
                   "order, so that is one scalar instruction for each lane.",
                   "Carry a vector of partial results, and reduce it once after the loop. Lower a "
                   "contraction as outer products.");
    return fault("scalar", "the loop is scalar",
                 "The loop computes one element at a time, and LLVM did not vectorize it.",
                 "Vectorize before the op becomes loops, with transform.structured.vectorize, or "
                 "use affine-super-vectorize on affine loops.");
  }

  /// Such a loop has no FMA and many shuffles, and neither has a cure of its own.
  Fault roundsSums() const {
    uint32_t conversions = count([](auto &each) { return each.kind.converts; });
    if (!facts.multiplies || !facts.accumulators || facts.stores ||
        conversions <= 2 * facts.multiplies)
      return std::nullopt;
    return fault("conversions", "the loop converts after each operation",
                 formatText("The loop has {0} for {1}: the CPU cannot compute in its type, so each "
                            "result is rounded and widened again.",
                            countOf(conversions, "conversion"),
                            countOf(facts.multiplies, "multiply", "multiplies")),
                 cureForConversions);
  }

  Fault spills() const {
    uint32_t ofVectors = count([](auto &each) { return each.spills && each.kind.bits; });
    bool savesVector =
        count([](auto &each) { return each.spills && each.stores && each.kind.bits; });
    bool many = facts.spills >= 4 && facts.spills * 4 >= facts.instructions;
    bool sumOnStack = facts.innermost && savesVector && ofVectors * 25 >= facts.instructions;
    if (facts.calls || !facts.operations || !(many || sumOnStack))
      return std::nullopt;
    std::string counts = formatText("The loop spills: each iteration has {0} and {1} for {2}.",
                                    countOf(facts.spills, "stack access", "stack accesses"),
                                    countOf(facts.shuffles, "shuffle"),
                                    countOf(facts.multiplies, "multiply", "multiplies"));
    std::string demand =
        formatText("{0} accumulators for {1} registers", facts.accumulators, facts.registers);
    const char *smaller = "Make the register tile smaller: its accumulators, one row of the "
                          "right operand and one element of the left must fit in the registers.";
    if (takesVectorsApart())
      return oddVectors("spills", "spills", counts);
    if (facts.registers && facts.accumulators >= facts.registers)
      return fault("spills", demand, formatText("{0} It has {1}.", counts, demand), smaller);
    if (!ofVectors)
      return fault("spills", "the loop spills addresses", counts,
                   "Use fewer rows or buffers in one loop, or pack the operands so that constant "
                   "offsets reach them.");
    if (facts.registers && facts.accumulators * 4 >= facts.registers * 3)
      return fault(
          "spills", demand + ", and operands",
          formatText("{0} It has {1}, which leaves too few for the operands.", counts, demand),
          smaller);
    return fault("spills", "the loop spills", counts,
                 "Keep fewer vectors alive at once: tile the reduction by 1, unroll less, and make "
                 "the tile's width a multiple of the vector length.");
  }

  Fault sumsInMemory() const {
    auto staysPut = [&](const Instruction &each) {
      return each.stores && !each.spills && code.addressStays(each, loop.body);
    };
    // Sums that are stored once in many multiplies cost little.
    constexpr uint32_t many = 8;
    if (!facts.multiplies || facts.stores * many < facts.multiplies || facts.calls)
      return std::nullopt;
    // LLVM may unroll the inner loop whole, and keep a loop only for buffers that overlap.
    bool doesTheWork = facts.innermost || facts.share >= 0.5;
    if (!(doesTheWork && firstOp(&StepOp::reloadsSum)) && !(facts.innermost && count(staysPut)))
      return std::nullopt;
    std::string message = formatText(
        "The accumulator does not stay in registers: each iteration has {0} for {1}.",
        countOf(facts.stores, "store"), countOf(facts.multiplies, "multiply", "multiplies"));
    if (count([&](auto &each) { return each.stores && !each.spills && ops[each.op].masked; }))
      return fault("accumulator", "the accumulator is in memory, behind masks",
                   message + " They are masked, and MLIR does not hoist a masked write.",
                   "Keep masks out of the main loop: choose tile sizes that divide, or peel the "
                   "loops (transform.loop.peel). Then hoist the accumulator's read and write.");
    return fault(
        "accumulator", "the accumulator is in memory", message,
        "Make the reduction the innermost loop, and hoist the accumulator's read and write "
        "out of it. On tensors: apply_patterns.tensor."
        "fold_tensor_subset_ops_into_vector_transfers, apply_cse, then "
        "transform.loop.hoist_loop_invariant_subsets.");
  }

  Fault noFma() const {
    auto floatsDoing = [&](InstructionKind::Work work) {
      return count([&](auto &each) { return each.kind.work == work && each.kind.onFloats; });
    };
    uint32_t products = floatsDoing(InstructionKind::Multiply),
             sums = floatsDoing(InstructionKind::Add);
    // A loop that stores each result waits for memory, however it multiplies.
    bool accumulates = facts.stores * 2 < products || sumsInMemory();
    bool hasFma =
        !code.instructionSet().fmaFeature || machine.has(code.instructionSet().fmaFeature);
    if (!hasFma || !accumulates || sums * 2 < products ||
        products <= floatsDoing(InstructionKind::MultiplyAdd))
      return std::nullopt;
    return fault("no-fma", "the loop multiplies and adds apart, with no FMA",
                 formatText("The loop multiplies and adds apart, with {0} and {1} in place of "
                            "FMAs: no contraction was formed, and LLVM may not fuse the two.",
                            countOf(products, "multiply", "multiplies"), countOf(sums, "add")),
                 "Form a vector.contract with apply_patterns.vector.reduction_to_contract before "
                 "anything canonicalizes, and lower it as outer products. Elsewhere, use "
                 "vector.fma or fastmath<contract>.");
  }

  Fault shuffles() const {
    if (!facts.multiplies || !facts.innermost || facts.calls ||
        facts.shuffles <= 2 * facts.multiplies || facts.shuffles * 4 < facts.instructions)
      return std::nullopt;
    std::string counts = formatText("{0} for {1}", countOf(facts.shuffles, "shuffle"),
                                    countOf(facts.multiplies, "multiply", "multiplies"));
    std::string message = formatText("The loop mostly moves lanes about: it has {0}.", counts);
    if (takesVectorsApart())
      return oddVectors("shuffles", "takes apart", message);
    return fault("shuffles", counts, message,
                 "Lower contractions as outer products, and pack or transpose the operands outside "
                 "the loop so that each vector is loaded as it is used.");
  }

  Fault stridedLoads() const {
    constexpr uint32_t widestElement = 8;
    uint32_t inserts = count([](auto &each) {
      return each.kind.work == InstructionKind::Shuffle && each.loads && !each.spills &&
             each.bytes <= widestElement;
    });
    if (!facts.multiplies || !facts.innermost || facts.loads <= facts.multiplies ||
        inserts * 2 < facts.multiplies || takesVectorsApart())
      return std::nullopt;
    return fault("strided", "the loop loads its vectors element by element",
                 formatText("The loop has {0} for {1}: an operand's lanes are not neighbours in "
                            "memory.",
                            countOf(facts.loads, "load"),
                            countOf(facts.multiplies, "multiply", "multiplies")),
                 "Transpose or pack that operand before the loop, or vectorize along the "
                 "dimension in which it is contiguous.");
  }

  /// These four are for a loop that has no other fault.
  Fault narrow() const {
    uint32_t bits = 0;
    for (size_t index : loop.body)
      if (const InstructionKind &kind = code.instructions[index].kind; kind.multiplies())
        bits = std::max(bits, kind.bits);
    // Some CPUs have their dot products at one width only.
    bool plainFma = llvm::StringRef(facts.multiply).starts_with("vfm");
    if (!facts.keepsSumsInRegisters() || !plainFma || bits >= machine.vectorBits)
      return std::nullopt;
    return fault("narrow", formatText("{0} of {1} bits in use", bits, machine.vectorBits),
                 formatText("The loop multiplies vectors of {0} bits, and the CPU's have {1}.",
                            bits, machine.vectorBits),
                 formatText("Make the tile's rows a multiple of {0} bits wide, which is {1} f32.",
                            machine.vectorBits, machine.vectorBits / 32));
  }

  Fault fewSums() const {
    bool onTiles = count([](auto &each) { return each.kind.onTiles; });
    // A loop that loads both operands of each multiply waits for those as much.
    bool waitsForLoads = facts.accumulators > 2 && facts.loads >= 2 * facts.multiplies;
    if (!facts.keepsSumsInRegisters() || onTiles || waitsForLoads || facts.accumulators == 0 ||
        facts.accumulators > fewAccumulators)
      return std::nullopt;
    std::string sums = countOf(facts.accumulators, "accumulator");
    return fault(
        "latency", "only " + sums,
        formatText("The loop has only {0}, so each multiply waits for an earlier one.", sums),
        formatText("Make the register tile larger: 8 accumulators or more keep the "
                   "multipliers busy, and there are {0} registers.",
                   facts.registers));
  }

  Fault chainOfAdds() const {
    bool addsFloats = count(
        [](auto &each) { return each.kind.work == InstructionKind::Add && each.kind.onFloats; });
    if (!facts.innermost || !addsFloats || facts.multiplies || facts.stores || facts.calls ||
        facts.accumulators == 0 || facts.accumulators > fewAccumulators / 2)
      return std::nullopt;
    std::string sums = countOf(facts.accumulators, "accumulator");
    return fault("latency", "only " + sums,
                 formatText("The loop has only {0}, so each add waits for an earlier one.", sums),
                 "Carry four or more vectors of partial sums, and add them up after the loop.");
  }

  Fault littleReuse() const {
    bool hasRoom =
        facts.accumulators > fewAccumulators && facts.accumulators * 2 + 4 <= facts.registers;
    if (!facts.keepsSumsInRegisters() || !hasRoom || facts.loads <= facts.multiplies)
      return std::nullopt;
    std::string counts = formatText("{0} for {1}", countOf(facts.loads, "load"),
                                    countOf(facts.multiplies, "multiply", "multiplies"));
    return fault(
        "loads", counts,
        formatText("The loop has {0}, so the multipliers wait for their operands.", counts),
        formatText("Where the op's sizes allow, make the tile two or more vectors wide and "
                   "high, so that each load serves several multiplies. Only {0} of {1} "
                   "registers hold sums.",
                   facts.accumulators, facts.registers));
  }

private:
  static constexpr uint32_t fewAccumulators = 4;

  uint32_t count(llvm::function_ref<bool(const Instruction &)> matches) const {
    return llvm::count_if(loop.body,
                          [&](size_t index) { return matches(code.instructions[index]); });
  }

  const StepOp *firstOp(bool StepOp::*trait) const {
    for (size_t index : loop.body)
      if (const StepOp &each = ops[code.instructions[index].op]; each.*trait)
        return &each;
    return nullptr;
  }

  bool takesVectorsApart() const { return op.oddLanes && facts.shuffles > 2 * facts.multiplies; }

  SpeedFinding oddVectors(const char *kind, const char *does, const std::string &counts) const {
    uint32_t below = llvm::bit_floor(op.oddLanes);
    return fault(
        kind, formatText("the loop {0} its vectors of {1} lanes", does, op.oddLanes),
        formatText("{0} Its vectors have {1} lanes. That is no power of two, so LLVM hands "
                   "them to the next iteration as single elements.",
                   counts, op.oddLanes),
        formatText("Make the tile {0} or {1} wide, or split its rows into {0} and {2} with "
                   "transform.structured.split.",
                   below, 2 * below, op.oddLanes - below));
  }

  SpeedFinding fault(std::string kind, std::string title, std::string message,
                     std::string cure) const {
    return {std::move(kind), facts.place, 0, std::move(title), std::move(message), std::move(cure)};
  }

  SpeedFinding unscheduled(const StepOp &left, bool oneAtATime) const {
    const std::string &name = left.place.op;
    std::string how = oneAtATime ? "is left scalar" : "is not vectorized";
    bool isDynamic = llvm::StringRef(left.sizes).contains('?');
    if (isDynamic && !ops.around(left.parent, StepOp::Loop))
      return {
          "scalar",
          left.place,
          0,
          formatText("{0} {1}, and its sizes are dynamic", name, how),
          formatText("{0} {1}, and runs as Tilescope's plain loops of {2}.", name, how, left.sizes),
          "Tile it to fit the registers, peel the loops (transform.loop.peel) so that the main "
          "tile is static, and vectorize that."};
    if (isDynamic)
      return {
          "scalar",
          left.place,
          0,
          formatText("{0} {1}, as its tiles are dynamic", name, how),
          formatText("{0} {1}. Its sizes, {2}, are dynamic, as a tile's are where the tile size "
                     "does not divide the loop, and vectorizing needs static ones.",
                     name, how, left.sizes),
          "Choose tile sizes that divide, or peel the loops (transform.loop.peel) and then "
          "canonicalize. Else pad the op, or give transform.structured.vectorize its "
          "vector_sizes."};
    return {
        "scalar",
        left.place,
        0,
        formatText("{0} {1}", name, how),
        formatText("{0} {1}, and runs as Tilescope's plain loops of {2}.", name, how, left.sizes),
        "Tile it to fit the registers, and vectorize it with transform.structured.vectorize."};
  }

  const MachineLoop &loop;
  const LoopFacts &facts;
  const StepOp &op;
  const Disassembly &code;
  const StepOps &ops;
  const Machine &machine;
};

} // namespace

std::vector<SpeedFinding> faultsOfLoop(const MachineLoop &loop, const Disassembly &code,
                                       const StepOps &ops, const Machine &machine) {
  LoopJudge judge(loop, code, ops, machine);
  if (Fault scalar = judge.leftScalar())
    return {*scalar};
  if (Fault rounding = judge.roundsSums())
    return {*rounding};
  std::vector<SpeedFinding> faults;
  auto add = [&](Fault fault) {
    if (fault)
      faults.push_back(std::move(*fault));
    return fault.has_value();
  };
  // Products that are kept apart take registers too, and so may be what makes a loop spill.
  bool fitsWithFma = loop.facts.accumulators < loop.facts.registers &&
                     loop.facts.spills + loop.facts.shuffles <= 2 * loop.facts.multiplies;
  add(judge.sumsInMemory());
  if (fitsWithFma)
    add(judge.noFma());
  if (!add(judge.spills()) && !add(judge.stridedLoads()))
    add(judge.shuffles());
  if (!fitsWithFma)
    add(judge.noFma());
  if (faults.empty()) {
    add(judge.narrow());
    add(judge.fewSums());
    add(judge.chainOfAdds());
    add(judge.littleReuse());
  }
  return faults;
}

} // namespace tilescope
