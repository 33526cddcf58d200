#include "core/text/logs/LogImport.h"

#include "core/base/Error.h"
#include "core/text/Limits.h"
#include "core/text/logs/Chatter.h"
#include "core/text/logs/ModuleState.h"

#include "llvm/ADT/DenseSet.h"

namespace tilescope {
namespace {

class Importer {
public:
  Importer(const std::shared_ptr<const DumpLog> &log, bool complete)
      : log(log), complete(complete), order(orderByPass(*log)),
        result(std::make_shared<Dump>(readDumpBody(log->dumps.back().chatter))) {}

  llvm::Expected<Trace> run() {
    if (llvm::Error error = checkStepCount(std::max(order.befores.size(), order.afters.size())))
      return error;
    trace.steps.push_back({"input", StepStatus::Skipped});
    readDumps();
    claimInnerDumps();
    attachAllChatter();
    skipUnfinishedSteps();
    if (!trace.steps.front().ir)
      trace.choice.notes.emplace_back(
          "the log does not hold the input, so its first dump stands in where step 0 is needed");
    return std::move(trace);
  }

  LogParts parts() const {
    LogParts parts{{}, {static_cast<uint32_t>(stepOf.lookup(ownerOfChatter(nullptr)))}};
    for (const Dump &dump : log->dumps) {
      parts.stepOfDump.push_back(stepOf.lookup(&dump));
      parts.stepOfChatter.push_back(stepOf.lookup(ownerOfChatter(&dump)));
    }
    // What follows the last pass's result is the work of a pass that did not get that far.
    parts.stepOfChatter.back() = endingStep;
    return parts;
  }

private:
  /// For each group of `Before` dumps, the group of `After` dumps that ends the same pass.
  llvm::DenseMap<const PassDumps *, const PassDumps *> pairUp() const {
    llvm::DenseMap<const Dump *, std::pair<const PassDumps *, Unit>> groupOf;
    for (const PassDumps &pass : llvm::concat<const PassDumps>(order.befores, order.afters))
      for (const auto &[unit, dump] : pass.dumps)
        groupOf[dump] = {&pass, pass.nested ? unit : Unit()};
    llvm::DenseMap<const PassDumps *, const PassDumps *> endOf;
    llvm::StringMap<const PassDumps *> begun;
    for (const Dump &dump : log->dumps) {
      if (order.inner.contains(&dump))
        continue;
      auto [pass, unit] = groupOf.lookup(&dump);
      const PassDumps *start =
          std::exchange(begun[unit.key()], dump.header.before ? pass : nullptr);
      if (start && !dump.header.before && start->header().pass == dump.header.pass)
        endOf.try_emplace(start, pass);
    }
    return endOf;
  }

  /// A pass's result is its `After` dump, or else what the next pass starts from.
  void readDumps() {
    ModuleState state(log);
    auto endOf = pairUp();
    llvm::DenseSet<const PassDumps *> paired(llvm::from_range, llvm::make_second_range(endOf));
    auto after = order.afters.begin();
    auto takeLoneAfters = [&](const Dump *until) {
      for (; after != order.afters.end() &&
             (paired.contains(&*after) || after->dumps.front().second < until);
           ++after)
        if (!paired.contains(&*after)) {
          addStep(*after);
          endStep(state, *after);
        }
    };
    for (auto [index, pass] : llvm::enumerate(order.befores)) {
      takeLoneAfters(pass.dumps.front().second);
      Step unlisted, &previous = trace.steps.back().status == StepStatus::Skipped
                                     ? trace.steps.back()
                                     : unlisted;
      bool endsModulePass = &previous != &unlisted && !trace.program.passes.empty() &&
                            trace.program.passes.back().anchors.empty();
      if (endsModulePass && pass.nested)
        endModulePass(state, llvm::ArrayRef(order.befores).drop_front(index), previous);
      else
        state.apply(pass, previous);
      if (previous.ir)
        previous.status = StepStatus::Ok;
      if (pass.header().pass.empty())
        continue;
      addStep(pass);
      if (const PassDumps *end = endOf.lookup(&pass))
        endStep(state, *end);
    }
    takeLoneAfters(log->dumps.data() + log->dumps.size());
    trace.steps.front().changed = false;
    if (trace.steps.size() > 1 && trace.steps.back().status == StepStatus::Skipped)
      takeToolsResult(state);
  }

  /// Gives `step` its result where the `later` passes start with nested ones.
  void endModulePass(ModuleState &state, llvm::ArrayRef<PassDumps> later, Step &step) {
    const PassDumps &next = later.front();
    if (bool holdsWholeModule = !next.header().scopeOp.empty(); holdsWholeModule)
      return state.apply({false, {next.dumps.front()}}, step);
    llvm::ArrayRef<PassDumps> nested = later.take_while(std::mem_fn(&PassDumps::nested));
    std::shared_ptr<const Dump> frame = result;
    if (nested.size() < later.size())
      frame = {log, later[nested.size()].dumps.front().second};
    if (!frame->whole || !state.applyNewSymbols(nested, frame, step))
      state.apply(next, step);
  }

  const Dump *outermost(const Dump *dump) const {
    while (const Dump *outer = order.inner.lookup(dump).outer)
      dump = outer;
    return dump;
  }

  void claimInnerDumps() {
    llvm::DenseSet<size_t> noted;
    for (const Dump &dump : log->dumps) {
      if (!order.inner.contains(&dump))
        continue;
      size_t step = stepOf.lookup(outermost(&dump));
      stepOf[&dump] = step;
      if (order.inner.lookup(&dump).inferred && noted.insert(step).second)
        trace.steps[step].diagnostics.push_back(
            {Severity::Note, formatText("the dumps of {0} next to this pass are taken as those of "
                                        "its own pipeline; a log with both Before and After dumps "
                                        "leaves no doubt",
                                        dump.header.pass)});
    }
  }

  void addStep(const PassDumps &pass) {
    const DumpHeader &header = pass.header();
    PassSpec spec{{}, header.pass.str(), header.options.str()};
    if (pass.nested)
      spec.anchors.push_back(pass.dumps.front().first.op.str());
    trace.program.passes.push_back(spec);
    trace.steps.push_back({spec.name, StepStatus::Skipped});
    claim(pass);
  }

  void claim(const PassDumps &pass) {
    for (const auto &[unit, dump] : pass.dumps) {
      stepOf[dump] = trace.steps.size() - 1;
      if (!dump->whole && complete)
        trace.steps.back().diagnostics.push_back(
            {Severity::Warning, "the log breaks off in the middle of this dump"});
    }
  }

  void endStep(ModuleState &state, const PassDumps &pass) {
    if (!stepOf.contains(pass.dumps.front().second))
      claim(pass);
    Step &step = trace.steps.back();
    bool failed =
        llvm::any_of(pass.dumps, [](const auto &each) { return each.second->header.failed; });
    step.status = failed ? StepStatus::Failed : StepStatus::Ok;
    state.apply(pass, step);
    if (!step.ir)
      step.diagnostics.push_back({Severity::Note, "the log has this dump's header and no IR"});
  }

  /// What the tool writes at its end is the last pass's result.
  void takeToolsResult(ModuleState &state) {
    Step &last = trace.steps.back();
    if (!complete) {
      last.status = StepStatus::Pending;
    } else if (result->op.empty() || !result->whole) {
      last.diagnostics.push_back(
          {Severity::Note, "the log shows this pass's input and not its result"});
    } else {
      last.status = StepStatus::Ok;
      state.applyResult(result, last);
    }
  }

  /// What a pass prints comes after its `Before` dump and ahead of its `After` dump. `previous` is
  /// null for the preamble.
  const Dump *ownerOfChatter(const Dump *previous) const {
    if (previous == &log->dumps.back())
      return previous;
    const Dump *next = previous ? previous + 1 : &log->dumps.front();
    return !next->header.before && stepOf.contains(next) ? next : previous;
  }

  void attachAllChatter() {
    const std::vector<Dump> &dumps = log->dumps;
    auto attach = [&](llvm::StringRef chatter, const Dump *previous) {
      return attachChatter(trace.steps[stepOf.lookup(ownerOfChatter(previous))], chatter);
    };
    attach(log->preamble, nullptr);
    for (size_t index = 0; index + 1 < dumps.size(); ++index)
      if (!dumps[index].chatter.empty())
        attach(dumps[index].chatter, &dumps[index]);
    attachEnding(*outermost(&dumps.back()));
  }

  void attachEnding(const Dump &last) {
    // The tool's own result is no message.
    Step ending{"unknown pass"};
    bool crashed = attachChatter(ending, result->chatter);
    bool failed = llvm::any_of(ending.diagnostics, [](const Diagnostic &each) {
      return each.severity == Severity::Error;
    });
    bool afterTheLast = (crashed || failed) && !last.header.before && !last.header.failed;
    if (afterTheLast) {
      trace.program.passes.push_back({{}, ending.name});
      trace.steps.push_back({ending.name});
    }
    Step &step =
        afterTheLast || !stepOf.contains(&last) ? trace.steps.back() : trace.steps[stepOf[&last]];
    endingStep = &step - trace.steps.data();
    llvm::append_range(step.diagnostics, ending.diagnostics);
    step.output += ending.output;
    if (crashed)
      step.diagnostics.push_back(
          {Severity::Error,
           formatText("the compiler crashed in {0}",
                      afterTheLast ? "the pass after " + last.header.pass.str() : step.name)});
    if (crashed || failed)
      step.status = crashed ? StepStatus::Crashed : StepStatus::Failed;
  }

  /// When a nested pass breaks on one function, the passes after it have run on the others only.
  void skipUnfinishedSteps() {
    bool broken = false;
    for (auto [pass, step] : llvm::zip(trace.program.passes, llvm::drop_begin(trace.steps))) {
      broken &= !pass.anchors.empty();
      if (broken)
        step = {step.name,
                StepStatus::Skipped,
                false,
                0,
                0,
                std::move(step.diagnostics),
                std::move(step.output)};
      else if (step.status == StepStatus::Crashed)
        step.ir = nullptr;
      broken |= step.broke() && !pass.anchors.empty();
    }
  }

  std::shared_ptr<const DumpLog> log;
  bool complete;
  PassOrder order;
  /// What the tool wrote after the last dump.
  std::shared_ptr<const Dump> result;
  Trace trace;
  llvm::DenseMap<const Dump *, size_t> stepOf;
  size_t endingStep = 0;
};

} // namespace

llvm::Expected<Trace> importLog(const std::shared_ptr<const DumpLog> &log, llvm::StringRef name,
                                bool complete, LogParts *parts) {
  if (log->dumps.empty())
    return makeError("{0} holds no IR dumps{1}{2}", name,
                     log->preamble.trim().empty() ? "" : ". It says:\n",
                     log->preamble.trim().take_front(4000));
  Importer importer(log, complete);
  llvm::Expected<Trace> trace = importer.run();
  if (trace && parts)
    *parts = importer.parts();
  if (trace) {
    trace->program.source.name = name;
    trace->program.capabilities.clear();
    trace->choice.reason = "from the log";
  }
  return trace;
}

} // namespace tilescope
