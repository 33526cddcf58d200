#include "core/engine/reduce/Reducing.h"

#include "core/base/Installation.h"
#include "core/base/Stopwatch.h"
#include "core/engine/reduce/Search.h"
#include "core/engine/reduce/Starts.h"
#include "core/text/OpCount.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"

namespace tilescope {
namespace {

std::string versionOf(const OptTool &tool) {
  if (!tool.own)
    return "LLVM " LLVM_VERSION_STRING;
  constexpr double patienceSeconds = 10;
  std::string printed = runTool({tool.own.path, "--version"}, "", patienceSeconds).out;
  for (llvm::StringRef line : llvm::split(printed, '\n'))
    if (line.contains("version"))
      return line.trim().str();
  return "unknown";
}

class Reducer {
public:
  Reducer(Engine &engine, const ReduceRequest &request, Comparer &comparer, OptTool tool,
          Progress<ReduceRequest> progress)
      : engine(engine), request(request), progress(progress), comparer(comparer),
        examiner(engine, comparer, request, std::move(tool)),
        starts(engine, request, examiner.tool), forks{&engine.client},
        isLog(!engine.program.has(Capability::Passes) && !request.tool) {}

  llvm::Error run() {
    if (llvm::Error error = findStart())
      return error;
    opsBefore = starts.inputOps();
    opsAtStart = countOps(exhibit.specimen.text());
    version = versionOf(examiner.tool);
    search.improved = [&] {
      // Writing a test means running it, which may take longer than the edit did.
      constexpr double patience = 5;
      if (sinceWriting.seconds() > patience * writingSeconds)
        publish(exhibit.symptom.limitSeconds);
    };
    publish(exhibit.symptom.limitSeconds);
    search.shrink(request.complaint.lines);

    double hangSeconds = finalHangSeconds();
    Reduction smallest = write(hangSeconds);
    if (!smallest.doubt.empty() && lastConfirmed) {
      // The search has shrunk away what made the fault show. Now each edit must keep that too.
      exhibit = std::move(*std::exchange(lastConfirmed, std::nullopt));
      if (exhibit.symptom.kind == FindingKind::Hang)
        exhibit.symptom.limitSeconds = hangSeconds;
      search.confirm = [&] { return writeHere(hangSeconds).doubt.empty(); };
      search.shrink(request.complaint.lines);
      smallest = write(hangSeconds);
    }
    smallest.complete = true;
    progress(smallest);
    return llvm::Error::success();
  }

private:
  llvm::Error findStart() {
    std::string refusal, instead;
    bool found = false, leavesLog = false;
    llvm::Error error = starts.offer([&](Specimen specimen) {
      refusal = llvm::toString(examiner.checkTrust(specimen, specimen.text()));
      if (!refusal.empty())
        return false;
      using Diagnosis = std::optional<std::pair<Symptom, Sighting>>;
      Diagnosis diagnosis =
          Forked<Diagnosis>(*specimen.module, forks, [&] { return examiner.diagnose(specimen); })
              .result("Repeating the finding")
              .value_or(std::nullopt);
      if (!diagnosis) {
        if (request.complaint.kind != FindingKind::Crash || request.complaint.step > 0)
          instead = whatHappens(specimen);
        leavesLog |= isLog && departsFromLog(specimen);
        return false;
      }
      auto &[symptom, sighting] = *diagnosis;
      specimen.adopt(sighting.witness ? std::optional(sighting.witness->failing) : std::nullopt);
      exhibit = {std::move(specimen), std::move(symptom), std::move(sighting)};
      return found = true;
    });
    if (error || found)
      return error;
    if (!refusal.empty())
      return makeError("{0}", refusal);
    if (request.complaint.kind == FindingKind::Crash && request.complaint.step == 0)
      return makeError("there is no finding to reduce");
    if (leavesLog)
      return makeError(
          "the finding does not come again: in this MLIR ({0}), {1} gives other IR than the log "
          "has after it. The log is from another version or build, or the pass had options, which "
          "a log lacks. Reduce the input itself, with -p and with --opt for the tool that made the "
          "log",
          versionOf(examiner.tool), engine.program.passes[request.complaint.step - 1].name);
    return makeError("the finding does not come again in a process of its own{0}: {1}",
                     isLog ? ", and a log lacks the options of its passes" : "", instead);
  }

  /// Whether the passes end well here, and not in the IR that the log has for the finding's step.
  bool departsFromLog(const Specimen &specimen) {
    if (request.complaint.step == 0 || specimen.passes.empty())
      return false;
    std::string logged = engine.client.textOfStep(request.complaint.step);
    auto compare = [&] {
      constexpr double patienceSeconds = 5;
      ToolRun here = examiner.tool.run(specimen.text(), specimen.passes, patienceSeconds);
      ToolRun there = examiner.tool.run(logged, {}, patienceSeconds);
      return here.succeeded() && there.succeeded() && here.out != there.out;
    };
    return !logged.empty() && Forked<bool>(*specimen.module, forks, compare)
                                  .result("Comparing with the log")
                                  .value_or(false);
  }

  std::string whatHappens(const Specimen &specimen) {
    std::string tool = llvm::sys::path::filename(examiner.tool.programFor(specimen.passes)).str();
    auto tell = [&] {
      constexpr double patienceSeconds = 5;
      ToolRun run = examiner.tool.run(specimen.text(), specimen.passes, patienceSeconds);
      if (run.succeeded())
        return tool + " runs the pass to its end";
      return describe(run.outcome, tool) + "\n" + run.err.substr(0, 1000);
    };
    return Forked<std::string>(*specimen.module, forks, tell)
        .result("Repeating the finding")
        .value_or("");
  }

  /// As long as the user waited, within reason.
  double finalHangSeconds() const {
    constexpr double mostSeconds = 5;
    double waited = request.check.settings.timeoutSeconds;
    return std::max(exhibit.symptom.limitSeconds,
                    waited > 0 ? std::min(waited / 2, mostSeconds) : mostSeconds);
  }

  Reduction writeHere(double hangSeconds) {
    return writeBugTest(exhibit, request.complaint, examiner.tool, comparer, hangSeconds);
  }

  Reduction write(double hangSeconds) {
    std::string text = exhibit.specimen.text();
    Reduction reduction =
        Forked<Reduction>(*exhibit.specimen.module, forks, [&] { return writeHere(hangSeconds); })
            .result("Running the test")
            .value_or(Reduction{.finding = exhibit.symptom.kind,
                                .opsAfter = countOps(text),
                                .test = text,
                                .summary = exhibit.sighting.message,
                                .doubt = "a stock pass crashes on the test's `main`"});
    reduction.opsBefore = opsBefore;
    reduction.opsAtStart = opsAtStart;
    reduction.tries = search.tries;
    reduction.version = version;
    return reduction;
  }

  void publish(double hangSeconds) {
    Stopwatch writing;
    Reduction reduction = write(hangSeconds);
    // Only the first of a hang's specimens is known to take as long as the user waited.
    bool keepsFirst = exhibit.symptom.kind == FindingKind::Hang && lastConfirmed;
    if (reduction.doubt.empty() && !keepsFirst)
      lastConfirmed = {exhibit.specimen.clone(), exhibit.symptom, exhibit.sighting};
    // A test that fails is worth more than a smaller one that may not.
    if (reduction.doubt.empty() || !lastConfirmed)
      progress(reduction);
    writingSeconds = writing.seconds();
    sinceWriting = Stopwatch();
  }

  Engine &engine;
  const ReduceRequest &request;
  Progress<ReduceRequest> progress;
  Comparer &comparer;
  Examiner examiner;
  Starts starts;
  Setup forks;
  bool isLog;
  Exhibit exhibit;
  /// The last whose test was seen to fail.
  std::optional<Exhibit> lastConfirmed;
  Search search{exhibit, examiner, comparer.target(), forks};
  uint64_t opsBefore = 0, opsAtStart = 0;
  std::string version;
  Stopwatch sinceWriting;
  double writingSeconds = 0;
};

} // namespace

llvm::Error reduceFinding(Engine &engine, const ReduceRequest &request,
                          Progress<ReduceRequest> progress) {
  Target target = engine.program.target;
  if (request.failing)
    target.svlBits = request.failing->svlBits;
  llvm::Expected<std::unique_ptr<Comparer>> comparer =
      Comparer::create(engine, request.check, target);
  if (!comparer)
    return comparer.takeError();
  return Reducer(engine, request, **comparer, {request.tool, engine.program.dialects}, progress)
      .run();
}

} // namespace tilescope
