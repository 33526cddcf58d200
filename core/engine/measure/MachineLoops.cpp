#include "core/engine/measure/MachineLoops.h"

#include "core/base/Error.h"
#include "core/engine/execute/CallFrame.h"
#include "core/engine/measure/Throughput.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace tilescope {
namespace {

/// A function's branches as an LLVM function of empty blocks, in which LLVM finds the loops.
class FlowGraph {
public:
  FlowGraph(llvm::ArrayRef<Instruction> code, const CodeFunction &function) {
    llvm::IRBuilder<> builder(context);
    auto *graph = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                         llvm::Function::ExternalLinkage, "", module);
    auto *entry = llvm::BasicBlock::Create(context, "", graph);
    for (size_t index = function.begin; index < function.end; ++index)
      blocks.push_back(code[index].startsBlock ? llvm::BasicBlock::Create(context, "", graph)
                                               : blocks.back());
    builder.SetInsertPoint(entry);
    builder.CreateBr(blocks.front());
    for (auto [index, block] : llvm::enumerate(blocks)) {
      llvm::BasicBlock *next = index + 1 < blocks.size() ? blocks[index + 1] : nullptr;
      if (next == block)
        continue;
      const Instruction &last = code[function.begin + index];
      llvm::BasicBlock *onward = last.fallsThrough ? next : nullptr;
      llvm::BasicBlock *target = last.target ? blocks[*last.target - function.begin] : nullptr;
      builder.SetInsertPoint(block);
      if (onward && target)
        builder.CreateCondBr(builder.getTrue(), target, onward);
      else if (onward || target)
        builder.CreateBr(onward ? onward : target);
      else
        builder.CreateRetVoid();
    }
    loops.analyze(llvm::DominatorTree(*graph));
  }

private:
  llvm::LLVMContext context;
  llvm::Module module{"", context};

public:
  /// The block of each instruction.
  std::vector<llvm::BasicBlock *> blocks;
  llvm::LoopInfo loops;
};

/// The loop that a branch of `op` closes.
OpNumber loopOf(OpNumber op, const StepOps &ops) {
  bool isPartOfLoop = ops[op].role == StepOp::Branch ||
                      llvm::StringRef(ops[op].place.op).ends_with(".yield") ||
                      llvm::StringRef(ops[op].place.op).starts_with("arith.");
  OpNumber around = isPartOfLoop ? ops.around(op, StepOp::Loop) : 0;
  return around ? around : op;
}

void adoptStrays(const MachineLoop &loop, Disassembly &code, const StepOps &ops) {
  if (ops[loop.op].role != StepOp::Loop && ops[loop.op].role != StepOp::Structured &&
      !ops[loop.op].movesData())
    return;
  OpNumber function = ops.around(loop.op, StepOp::Function);
  for (size_t index : loop.body)
    if (OpNumber &op = code.instructions[index].op;
        !ops.holds(loop.op, op) && (!op || ops.holds(function, op)))
      op = loop.op;
}

void count(MachineLoop &loop, Disassembly &code, const StepOps &ops, const Machine &machine) {
  LoopFacts &facts = loop.facts;
  facts.place = ops[loop.op].place;
  facts.accumulators = ops[loop.op].accumulators;
  facts.registers = machine.vectorRegisters;
  if (ops[loop.op].role == StepOp::Rows)
    facts.plainOp = facts.place.op;
  std::map<std::string, uint32_t> multiplies;
  for (size_t index : loop.body) {
    Instruction &each = code.instructions[index];
    if (ops[each.op].role == StepOp::Plain)
      facts.plainOp = ops[each.op].place.op;
    llvm::StringRef name = each.mnemonic;
    if (ops[each.op].multipliesIntegers && each.kind.multipliesIntegers)
      each.kind = {.work = InstructionKind::Multiply, .scalar = true, .operations = 2};
    const InstructionKind &kind = each.kind;
    facts.instructions += !name.starts_with("nop");
    facts.multiplies += kind.multiplies();
    facts.loads += each.loads && !each.spills;
    facts.stores += each.stores && !each.spills;
    facts.spills += each.spills;
    facts.shuffles += kind.work == InstructionKind::Shuffle;
    facts.calls += each.calls;
    facts.operations += kind.operations;
    facts.bytes += each.loads ? each.bytes : 0;
    if (kind.multiplies() && !facts.multiplyLine)
      facts.multiplyLine = ops[each.op].place.printedLine;
    if (kind.onTiles)
      facts.registers = code.instructionSet().tileRegisters;
    if (kind.multiplies())
      ++multiplies[kind.onTiles            ? formatText("{0} on tiles", name)
                   : kind.scalar           ? formatText("{0} on one element", name)
                   : name.starts_with("v") ? formatText("{0} on {1} bits", name, kind.bits)
                                           : name.str()];
  }
  if (!multiplies.empty())
    facts.multiply = llvm::max_element(multiplies, llvm::less_second())->first;
}

void addLoopsOf(const CodeFunction &function, const Disassembly &code, const StepOps &ops,
                std::vector<MachineLoop> &loops) {
  FlowGraph graph(code.instructions, function);
  llvm::DenseMap<const llvm::Loop *, size_t> places;
  for (auto [position, block] : llvm::enumerate(graph.blocks)) {
    const llvm::Loop *found = graph.loops.getLoopFor(block);
    if (!found)
      continue;
    auto [place, isNew] = places.try_emplace(found, loops.size());
    if (isNew)
      loops.push_back({.facts = {.innermost = found->isInnermost()}});
    MachineLoop &loop = loops[place->second];
    size_t index = function.begin + position;
    loop.body.push_back(index);
    // The test that ends a loop is the loop's own, where other branches may be of ops inside it.
    const Instruction &instruction = code.instructions[index];
    if (!instruction.target || !found->isLoopExiting(block))
      continue;
    OpNumber candidate = loopOf(instruction.op, ops);
    if (!loop.op || found->isLoopLatch(block) || ops.holds(candidate, loop.op))
      loop.op = candidate;
  }
}

std::string lineOf(const Instruction &instruction) {
  std::string operands = instruction.operands, remark;
  llvm::StringRef others = operands;
  if (instruction.target || (instruction.calls && !instruction.symbol.empty()))
    operands = others.take_front(others.rfind(' ') + 1).str() +
               (instruction.target ? formatText(".L{0}", *instruction.target) : instruction.symbol);
  else if (instruction.spills)
    remark = instruction.stores ? "  # spill" : "  # reload";
  else if (!instruction.symbol.empty())
    remark = "  # " + instruction.symbol;
  if (operands.empty())
    return "  " + instruction.mnemonic;
  return formatText("  {0,-10} {1}{2}", instruction.mnemonic, operands, remark);
}

} // namespace

std::vector<MachineLoop> findLoops(Disassembly &code, const StepOps &ops, const Machine &machine) {
  std::vector<MachineLoop> loops;
  for (const CodeFunction &function : code.functions)
    addLoopsOf(function, code, ops, loops);
  for (MachineLoop &loop : loops) {
    if (!loop.op)
      loop.op = loopOf(code.instructions[loop.body.back()].op, ops);
    adoptStrays(loop, code, ops);
    count(loop, code, ops, machine);
  }
  return loops;
}

bool areCopies(const LoopFacts &first, const LoopFacts &second) {
  auto work = [](const LoopFacts &loop) {
    return std::tie(loop.place, loop.innermost, loop.operations, loop.multiplies, loop.loads,
                    loop.stores, loop.spills, loop.shuffles, loop.calls);
  };
  return work(first) == work(second);
}

void rankLoops(std::vector<MachineLoop> &loops, const Disassembly &code) {
  constexpr size_t loopsToModel = 8;
  std::ranges::stable_sort(loops, std::greater(), [](const MachineLoop &loop) {
    const LoopFacts &facts = loop.facts;
    return std::tuple(facts.share, facts.innermost, facts.multiplies, facts.operations);
  });
  auto isJoin = [&](size_t index) { return code.instructions[index].startsBlock; };
  for (MachineLoop &loop : llvm::MutableArrayRef(loops).take_front(loopsToModel))
    if (loop.facts.innermost && llvm::count_if(loop.body, isJoin) == 1)
      if (std::optional<Throughput> estimate = estimateThroughput(code, loop.body))
        std::tie(loop.facts.cycles, loop.facts.bottleneck) =
            std::pair(estimate->cycles, estimate->bottleneck);
}

std::vector<std::pair<uint32_t, uint32_t>> extentsOf(const StepOps &ops) {
  std::vector<std::pair<uint32_t, uint32_t>> extents;
  for (const StepOp &op : ops.all().drop_front())
    if (op.lastPrintedLine > op.place.printedLine)
      extents.emplace_back(op.place.printedLine, op.lastPrintedLine);
  return extents;
}

Listing makeListing(const Disassembly &code, const StepOps &ops, llvm::ArrayRef<MachineLoop> loops,
                    llvm::ArrayRef<double> shares) {
  Listing listing{.extents = extentsOf(ops)};
  auto addLine = [&](llvm::StringRef text, uint32_t printedLine, double share) {
    listing.text += text;
    listing.text += '\n';
    listing.printedLines.push_back(printedLine);
    if (!shares.empty())
      listing.shares.push_back(share);
  };
  llvm::DenseSet<size_t> targets;
  for (const Instruction &instruction : code.instructions)
    if (instruction.target)
      targets.insert(*instruction.target);
  std::vector<uint32_t> lines(code.instructions.size());
  for (const CodeFunction &function : code.functions) {
    // What calls the entry is no part of the program.
    if (llvm::is_contained({callSymbol, startSymbol, stopSymbol}, function.name))
      continue;
    std::string name;
    llvm::raw_string_ostream stream(name);
    llvm::printEscapedString(function.name, stream);
    addLine(name + ":", 0, 0);
    for (size_t index = function.begin; index < function.end; ++index) {
      const Instruction &instruction = code.instructions[index];
      if (targets.contains(index))
        addLine(formatText(".L{0}:", index), 0, 0);
      std::string text = lineOf(instruction);
      std::ranges::replace(text, '\n', ' ');
      addLine(text, ops[instruction.op].place.printedLine, shares.empty() ? 0 : shares[index]);
      lines[index] = listing.printedLines.size();
    }
  }
  for (const MachineLoop &loop : loops) {
    if (!shares.empty() && loop.facts.share == 0)
      continue;
    auto isCopy = [&](const LoopFacts &other) { return areCopies(loop.facts, other); };
    auto first = shares.empty() ? listing.loops.end() : llvm::find_if(listing.loops, isCopy);
    if (first == listing.loops.end())
      listing.loops.emplace_back(loop.facts).listingLine = lines[loop.body.front()];
    else
      first->share += loop.facts.share;
  }
  std::ranges::stable_sort(listing.loops, std::greater(), &LoopFacts::share);
  return listing;
}

} // namespace tilescope
