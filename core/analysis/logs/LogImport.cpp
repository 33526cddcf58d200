#include "core/analysis/logs/LogImport.h"

#include "core/analysis/Limits.h"
#include "core/analysis/OpCount.h"
#include "core/analysis/logs/Chatter.h"
#include "core/analysis/logs/PassOrder.h"
#include "core/model/Error.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

#include <map>

namespace tilescope {
namespace {

/// The module as a sequence of dumps has left it.
class ModuleState {
public:
  explicit ModuleState(std::shared_ptr<const DumpLog> log) : log(std::move(log)) {}

  /// Takes in one pass's dumps, and gives `step` the IR that results.
  void apply(const PassDumps &pass, Step &step) {
    const Dump &dump = *pass.dumps.front().second;
    if (dump.op.empty())
      return;
    step.changed = pass.nested ? replaceUnits(pass) : replaceModule(dump);
    bool first = !snapshot;
    if (step.changed || first || (stitched && !pass.nested)) {
      snapshot = std::make_shared<Snapshot>(
          [log = log, base = base, edits = edits] { return textOf(*log, base, edits.get()); });
      stitched = edits != nullptr;
    }
    // The frame around the functions has ops of its own.
    if (first && !base)
      ops = countOps(textOf(*log, base, edits.get()));
    step.ir = snapshot;
    step.stitched = stitched;
    step.ops = ops;
  }

  bool differsFrom(const Dump &dump) const {
    if (!edits || dump.ops != ops)
      return !base || dump.ops != ops || dump.body != base->body;
    std::string text = textOf(*log, base, edits.get());
    Dump stitchedDump = readDumpBody(text);
    return !Piece{dump.op, &dump}.sameAs({stitchedDump.op, &stitchedDump});
  }

private:
  /// The units that one pass replaced, and the edits before it.
  struct Edits {
    Replacements pieces;
    std::shared_ptr<const Edits> earlier;
  };

  static std::string textOf(const DumpLog &log, const Dump *base, const Edits *edits) {
    if (!edits)
      return base ? base->body.str() + "\n" : "";
    std::vector<const Edits *> chain;
    for (; edits; edits = edits->earlier.get())
      chain.push_back(edits);
    llvm::MapVector<std::string, Piece, std::map<std::string, unsigned>> latest;
    for (const Edits *each : llvm::reverse(chain))
      for (const auto &[key, piece] : each->pieces)
        latest[key] = piece;
    Replacements pieces(latest.begin(), latest.end());
    auto later =
        llvm::find_if(log.dumps, [](const Dump &dump) { return unitOf(dump.op).isModule(); });
    if (!base && later != log.dumps.end()) {
      base = &*later;
      dropUnrelated(*base, pieces);
    }
    return stitch(base, pieces) + "\n";
  }

  bool replaceModule(const Dump &dump) {
    bool changed = differsFrom(dump);
    base = &dump;
    ops = dump.ops;
    edits = nullptr;
    units.reset();
    return changed;
  }

  bool replaceUnits(const PassDumps &pass) {
    // With module scope, each dump holds the whole module around its unit.
    const Dump &first = *pass.dumps.front().second;
    bool scoped = !first.header.scopeOp.empty();
    if (scoped && !base)
      replaceModule(first);
    if (!units) {
      units.emplace();
      if (base)
        for (const auto &entry : nestedUnits(base->op))
          (*units)[entry.first()] = {entry.second, base, countOps(entry.second)};
    }

    auto next = std::make_shared<Edits>(Edits{{}, edits});
    for (const auto &[unit, dump] : pass.dumps) {
      Piece piece{dump->op, dump, dump->ops};
      if (scoped) {
        piece.text = nestedUnits(dump->op).lookup(unit.key());
        piece.ops = countOps(piece.text);
      }
      Piece &known = (*units)[unit.key()];
      if (piece.text.empty() || (known.dump && known.sameAs(piece)))
        continue;
      ops += piece.ops - known.ops;
      next->pieces.emplace_back(unit.key(), known = piece);
    }
    if (next->pieces.empty())
      return !snapshot;
    edits = std::move(next);
    return true;
  }

  std::shared_ptr<const DumpLog> log;
  const Dump *base = nullptr;
  std::shared_ptr<const Edits> edits;
  std::optional<llvm::StringMap<Piece>> units;
  std::shared_ptr<const Snapshot> snapshot;
  bool stitched = false;
  uint64_t ops = 1;
};

class Importer {
public:
  Importer(const std::shared_ptr<const DumpLog> &log, bool complete)
      : log(log), complete(complete), befores(orderByPass(*log, true)),
        afters(orderByPass(*log, false)) {}

  llvm::Expected<Trace> run() {
    if (llvm::Error error = checkStepCount(std::max(befores.size(), afters.size())))
      return error;
    trace.steps.push_back({"input", StepStatus::Skipped});
    readDumps();
    attachAllChatter();
    skipUnfinishedSteps();
    if (!trace.steps.front().ir)
      trace.choice.notes.emplace_back(
          "the log does not hold the input, so its first dump stands in where step 0 is needed");
    return std::move(trace);
  }

private:
  /// For each group of `Before` dumps, the group of `After` dumps that ends the same pass.
  llvm::DenseMap<const PassDumps *, const PassDumps *> pairUp() const {
    llvm::DenseMap<const Dump *, std::pair<const PassDumps *, Unit>> groupOf;
    for (const PassDumps &pass : llvm::concat<const PassDumps>(befores, afters))
      for (const auto &[unit, dump] : pass.dumps)
        groupOf[dump] = {&pass, pass.nested ? unit : Unit()};
    llvm::DenseMap<const PassDumps *, const PassDumps *> endOf;
    llvm::StringMap<const PassDumps *> begun;
    for (const Dump &dump : log->dumps) {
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
    auto after = afters.begin();
    auto takeLoneAfters = [&](const Dump *until) {
      for (; after != afters.end() &&
             (paired.contains(&*after) || after->dumps.front().second < until);
           ++after)
        if (!paired.contains(&*after)) {
          addStep(*after);
          endStep(state, *after);
        }
    };
    for (const PassDumps &pass : befores) {
      takeLoneAfters(pass.dumps.front().second);
      Step unlisted, &previous = trace.steps.back().status == StepStatus::Skipped
                                     ? trace.steps.back()
                                     : unlisted;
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
    Dump result = readDumpBody(log->dumps.back().chatter);
    if (!complete) {
      last.status = StepStatus::Pending;
    } else if (result.op.empty() || !result.whole) {
      last.diagnostics.push_back(
          {Severity::Note, "the log shows this pass's input and not its result"});
    } else {
      last.status = StepStatus::Ok;
      last.changed = state.differsFrom(result);
      last.ir = std::make_shared<Snapshot>(result.body.str() + "\n");
      last.ops = result.ops;
    }
  }

  /// What a pass prints comes after its `Before` dump and ahead of its `After` dump.
  void attachAllChatter() {
    const std::vector<Dump> &dumps = log->dumps;
    auto attach = [&](llvm::StringRef chatter, const Dump *previous, const Dump *next) {
      const Dump *owner = next && !next->header.before && stepOf.contains(next) ? next : previous;
      return attachChatter(trace.steps[stepOf.lookup(owner)], chatter);
    };
    attach(log->preamble, nullptr, &dumps.front());
    for (size_t index = 0; index + 1 < dumps.size(); ++index)
      if (!dumps[index].chatter.empty())
        attach(dumps[index].chatter, &dumps[index], &dumps[index + 1]);
    attachEnding(dumps.back());
  }

  void attachEnding(const Dump &last) {
    // The tool's own result is no message.
    Dump result = readDumpBody(last.chatter);
    Step ending{"unknown pass"};
    bool crashed = attachChatter(ending, result.chatter);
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
  std::vector<PassDumps> befores, afters;
  Trace trace;
  llvm::DenseMap<const Dump *, size_t> stepOf;
};

} // namespace

llvm::Expected<Trace> importLog(const std::shared_ptr<const DumpLog> &log, llvm::StringRef name,
                                bool complete) {
  if (log->dumps.empty())
    return makeError("{0} holds no IR dumps{1}{2}", name,
                     log->preamble.trim().empty() ? "" : ". It says:\n",
                     log->preamble.trim().take_front(4000));
  llvm::Expected<Trace> trace = Importer(log, complete).run();
  if (trace) {
    trace->program.source.name = name;
    trace->program.replayable = false;
    trace->choice.reason = "from the log";
  }
  return trace;
}

} // namespace tilescope
