#include "core/engine/measure/Throughput.h"

#include "core/base/Error.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MCA/Context.h"
#include "llvm/MCA/CustomBehaviour.h"
#include "llvm/MCA/InstrBuilder.h"

namespace tilescope {
namespace {

namespace mca = llvm::mca;

/// The latency that LLVM's models give to an instruction that they do not know.
constexpr unsigned placeholderLatency = 100;

const char *workOf(const Instruction &instruction) {
  if (instruction.spills)
    return "spills";
  if (instruction.kind.multiplies())
    return "multiplies";
  if (instruction.kind.work == InstructionKind::Shuffle)
    return "shuffles";
  if (instruction.stores)
    return "stores";
  if (instruction.loads)
    return "loads";
  return instruction.kind.computes() ? "arithmetic" : "moves and addresses";
}

/// Adds up how long each of the CPU's units is busy, and with what.
class UnitWatcher : public mca::HWEventListener {
public:
  UnitWatcher(const Disassembly &code, llvm::ArrayRef<size_t> body) : code(code), body(body) {}

  void onEvent(const mca::HWInstructionEvent &event) override {
    if (event.Type != mca::HWInstructionEvent::Issued)
      return;
    const Instruction &instruction =
        code.instructions[body[event.IR.getSourceIndex() % body.size()]];
    for (const auto &[unit, cycles] :
         static_cast<const mca::HWInstructionIssuedEvent &>(event).UsedResources) {
      const llvm::MCProcResourceDesc &about =
          *code.subtarget().getSchedModel().getProcResource(unit.first);
      Use &use = uses[about.Name];
      use.cycles += double(cycles) / about.NumUnits;
      use.cyclesByWork[workOf(instruction)] += double(cycles);
    }
  }
  using mca::HWEventListener::onEvent;

  /// The cycles of the busiest unit, and what it does most.
  Throughput busiest() const {
    Throughput most;
    for (const auto &[name, use] : uses)
      if (use.cycles > most.cycles) {
        auto work = llvm::max_element(use.cyclesByWork, llvm::less_second());
        most = {use.cycles, formatText("{0} (unit {1})", work->first, name)};
      }
    return most;
  }

private:
  struct Use {
    double cycles = 0;
    std::map<llvm::StringRef, double> cyclesByWork;
  };

  const Disassembly &code;
  llvm::ArrayRef<size_t> body;
  std::map<llvm::StringRef, Use> uses;
};

} // namespace

std::optional<Throughput> estimateThroughput(const Disassembly &code, llvm::ArrayRef<size_t> body) {
  constexpr size_t longestBody = 4000, instructionsToRun = 12000;
  const llvm::MCSubtargetInfo &cpu = code.subtarget();
  const llvm::MCSchedModel &model = cpu.getSchedModel();
  if (!code.instructionSet().modelled || !model.hasInstrSchedModel() || !model.isOutOfOrder() ||
      body.size() > longestBody)
    return std::nullopt;

  mca::InstrumentManager instruments(cpu, code.instructionInfo());
  mca::InstrBuilder builder(cpu, code.instructionInfo(), code.registerInfo(), &code.analysis(),
                            instruments, placeholderLatency);
  std::vector<std::unique_ptr<mca::Instruction>> sequence;
  double microOps = 0;
  for (size_t index : body) {
    const Instruction &instruction = code.instructions[index];
    if (instruction.kind.onTiles || instruction.calls || !instruction.fallsThrough)
      return std::nullopt;
    auto modelled = llvm::expectedToOptional(builder.createInstruction(instruction.code, {}));
    if (!modelled || (*modelled)->getLatency() >= placeholderLatency)
      return std::nullopt;
    microOps += (*modelled)->getNumMicroOps();
    sequence.push_back(std::move(*modelled));
  }

  unsigned iterations = std::clamp<size_t>(instructionsToRun / body.size(), 10, 400);
  mca::CircularSourceMgr source(sequence, iterations);
  mca::CustomBehaviour plain(cpu, source, code.instructionInfo());
  mca::Context hardware(code.registerInfo(), cpu);
  std::unique_ptr<mca::Pipeline> pipeline =
      hardware.createDefaultPipeline({0, 0, 0, 0, 0, 0, /*NoAlias=*/true}, source, plain);
  UnitWatcher units(code, body);
  pipeline->addEventListener(&units);
  std::optional<unsigned> cycles = llvm::expectedToOptional(pipeline->run());
  if (!cycles)
    return std::nullopt;

  Throughput bound = units.busiest();
  if (double decoding = microOps * iterations / model.IssueWidth; decoding > bound.cycles)
    bound = {decoding, "the number of instructions"};
  constexpr double slack = 1.25;
  return Throughput{double(*cycles) / iterations, *cycles > slack * bound.cycles
                                                      ? "waiting for earlier results"
                                                      : bound.bottleneck};
}

} // namespace tilescope
