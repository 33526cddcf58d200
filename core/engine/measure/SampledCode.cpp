#include "core/engine/measure/SampledCode.h"

#include "core/engine/measure/LoopFaults.h"

namespace tilescope {
namespace {

/// A timer's interrupt comes once a slow instruction is over, so it finds the one after it. A
/// return address, too, is just after its call.
size_t instructionBehind(const Disassembly &code, uint64_t offset, bool returnsHere) {
  size_t index = code.indexAt(offset);
  return index > 0 && (returnsHere || !code.instructions[index].startsBlock) ? index - 1 : index;
}

/// The function that the call at `index` goes to. One in a loop is often through a register.
llvm::StringRef calleeAt(const Disassembly &code, size_t index) {
  const Instruction &call = code.instructions[index];
  llvm::StringRef holder = call.operands;
  if (!call.symbol.empty())
    return call.symbol;
  if (holder.consume_front("*"))
    for (const Instruction &earlier :
         llvm::reverse(llvm::ArrayRef(code.instructions).take_front(index)))
      if (!earlier.symbol.empty() && llvm::StringRef(earlier.operands).ends_with(holder))
        return earlier.symbol;
  return "a library";
}

/// The ops whose code was running, from the innermost call outwards.
std::vector<OpNumber> opsAt(const Disassembly &code, llvm::ArrayRef<size_t> frames) {
  std::vector<OpNumber> ops;
  for (size_t index : frames) {
    ops.push_back(code.instructions[index].op);
    llvm::append_range(ops, code.inlinedInto(index));
  }
  std::erase(ops, 0);
  return ops;
}

} // namespace

SampledCode::SampledCode(Disassembly disassembly, const StepOps &ops, const Machine &machine,
                         llvm::ArrayRef<Sample> samples)
    : code(std::move(disassembly)), ops(ops), machine(machine),
      loops(findLoops(code, ops, machine)), totals(ops.all().size()) {
  std::map<std::pair<std::vector<size_t>, bool>, uint32_t> counts;
  for (const Sample &sample : samples) {
    std::vector<size_t> frames;
    for (uint8_t depth = 0; depth < sample.depth; ++depth)
      frames.push_back(instructionBehind(code, sample.frames[depth], depth || sample.inLibrary));
    if (llvm::any_of(frames, [&](size_t index) { return code.instructions[index].op != 0; })) {
      ++counts[{frames, sample.inLibrary}];
      ++sampleCount;
    }
  }

  std::vector<double> shares(code.instructions.size());
  for (const auto &[place, count] : counts) {
    const auto &[frames, inLibrary] = place;
    double share = double(count) / sampleCount;
    std::vector<OpNumber> running = opsAt(code, frames);
    // Plain ops of one form share a function, so its time is that of the op that calls it.
    if (running.size() > 1 && ops[running[0]].role == StepOp::Plain &&
        ops[running[1]].role == StepOp::Plain)
      running.erase(running.begin());
    spots.push_back({frames.front(), running.front(),
                     inLibrary ? calleeAt(code, frames.front()) : "", nullptr, share});
    shares[frames.front()] += share;
    llvm::DenseSet<OpNumber> counted;
    for (OpNumber op : running)
      for (; op && op < totals.size() && counted.insert(op).second; op = ops[op].parent)
        totals[op] += share;
  }

  for (MachineLoop &loop : loops) {
    for (size_t index : loop.body)
      loop.facts.share += shares[index];
    if (loop.facts.plainOp.empty())
      loop.facts.faults = faultsOfLoop(loop, code, ops, machine);
  }
  rankLoops(loops, code);
  std::vector<const MachineLoop *> loopAt(code.instructions.size());
  for (const MachineLoop &loop : loops)
    for (size_t index : loop.body)
      loopAt[index] = &loop;
  for (Spot &spot : spots)
    spot.loop = loopAt[spot.instruction];
}

bool SampledCode::isPlain(const Spot &spot) const {
  return ops[spot.op].role == StepOp::Plain ||
         (spot.loop && ops[spot.loop->op].role == StepOp::Rows);
}

std::vector<OpShare> SampledCode::opShares() const {
  llvm::DenseMap<OpNumber, double> own;
  for (const Spot &spot : spots)
    own[spot.op] += spot.share;
  std::vector<OpShare> shares;
  for (auto [op, total] : llvm::enumerate(totals))
    if (total > 0 && ops[op].place.op != "builtin.module")
      shares.push_back({ops[op].place, own.lookup(op), total});
  std::ranges::stable_sort(shares, std::greater(), &OpShare::share);
  return shares;
}

Listing SampledCode::listing() const {
  std::vector<double> shares(sampleCount ? code.instructions.size() : 0);
  for (const Spot &spot : spots)
    shares[spot.instruction] += spot.share;
  Listing listing = makeListing(code, ops, loops, shares);
  listing.machine = machine.title.empty() ? machine.name : machine.title;
  return listing;
}

} // namespace tilescope
