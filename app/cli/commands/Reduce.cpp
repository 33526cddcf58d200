#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "core/session/queries/Complaints.h"
#include "core/session/queries/ConflictFinder.h"
#include "core/session/queries/Reasons.h"
#include "core/session/queries/Reductions.h"
#include "core/session/queries/Verdicts.h"

namespace tilescope {
namespace {

/// Looks for a finding of each kind, and waits for what that takes.
class FindingSeeker {
public:
  FindingSeeker(Run &run, const RunSettings &settings) : run(run), settings(settings) {}

  std::optional<Complaint> seek(FindingKind kind) {
    switch (kind) {
    case FindingKind::Crash:
    case FindingKind::Hang:
    case FindingKind::Failure:
    case FindingKind::Invalid:
      return brokenStep(kind == FindingKind::Invalid ? FindingKind::Failure : kind);
    case FindingKind::Wrong:
      if (std::optional<uint32_t> step = checked().firstFinding())
        return complaintOf(checked(), *step);
      return std::nullopt;
    case FindingKind::Hazard:
      for (const std::optional<Verdict> &verdict : checked().steps)
        if (verdict && !verdict->hazards.empty())
          return complaintOf(verdict->hazards.front(), verdict->step.index);
      return std::nullopt;
    case FindingKind::Conflict:
      return conflict();
    case FindingKind::Diagnostic:
      return diagnostic();
    case FindingKind::Unlowered:
      return unlowered();
    }
    llvm_unreachable("unknown kind of finding");
  }

  std::optional<CheckReport> check;

private:
  std::optional<Complaint> brokenStep(FindingKind kind) {
    std::optional<Complaint> complaint = complaintOfBreak(run.trace(), nullptr);
    if (!complaint || complaint->kind != kind)
      return std::nullopt;
    std::optional<FaultRequest> request = faultRequest(run);
    return complaintOfBreak(run.trace(), request ? run.await(*request).answer() : nullptr);
  }

  const CheckReport &checked() {
    if (!check)
      check.emplace(run.await(checkRequest(run, settings)).answers, run.trace(), /*complete=*/true);
    return *check;
  }

  std::optional<Complaint> conflict() {
    ConflictsRequest request = conflictsRequest(run.trace());
    if (request.steps.empty())
      return std::nullopt;
    for (const ConflictsAtStep &answer : run.await(request).answers)
      if (!answer.found.empty() && !answer.found.front().note)
        return complaintOf(answer.found.front(), answer.step.index);
    return std::nullopt;
  }

  std::optional<Complaint> diagnostic() const {
    for (auto [index, step] : llvm::enumerate(run.trace().steps))
      for (const Diagnostic &each : step.diagnostics)
        if (std::optional<Complaint> complaint = complaintOf(each, index);
            complaint && !step.broke())
          return complaint;
    return std::nullopt;
  }

  std::optional<Complaint> unlowered() {
    std::vector<OpOrigin> ops = awaitUnlowered(run);
    if (ops.empty())
      return std::nullopt;
    return complaintOfUnlowered({ops.front().op.name, ops.front().origin.line},
                                run.trace().lastGoodStep());
  }

  Run &run;
  const RunSettings &settings;
};

/// In the order in which they are looked for. The last two only on request.
constexpr std::array findingKinds{
    FindingKind::Crash,   FindingKind::Hang,       FindingKind::Failure,
    FindingKind::Invalid, FindingKind::Conflict,   FindingKind::Wrong,
    FindingKind::Hazard,  FindingKind::Diagnostic, FindingKind::Unlowered};

constexpr const char *stoppedEarly =
    "note: stopped before a test was seen to show a finding, so nothing is written\n";

class ReduceCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    checking.declareForFindings(flags);
    flags.option("-o,--output", output, "The lit test to write; - is stdout", /*required=*/true);
    flags.option("--report", report, "Also write a bug report in Markdown to this file");
    std::vector<std::string> names;
    for (FindingKind kind : findingKinds)
      names.push_back(findingName(kind).str());
    flags.choice("--finding", wanted, names,
                 "The kind of finding to reduce, where there are several");
  }

  std::optional<Complaint> chooseFinding(FindingSeeker &seeker) const {
    for (FindingKind kind : llvm::ArrayRef(findingKinds).drop_back(wanted.empty() ? 2 : 0))
      if (wanted.empty() || wanted == findingName(kind))
        if (std::optional<Complaint> complaint = seeker.seek(kind))
          return complaint;
    return std::nullopt;
  }

  /// The smallest so far, also where the user or an error has stopped the work.
  llvm::Expected<Reduction> reduce(Run &run, const Complaint &complaint, const CheckReport *check) {
    llvm::Expected<ReduceRequest> request = reduceRequest(run, checking.settings, complaint, check);
    if (!request)
      return request.takeError();
    const Reply<Reduction> &reply = run.ask(*request);
    interrupted = input.progressLine.waitInterruptibly(
        run, [&] { return run.ask(*request).done(); }, [&] { return reply.activity; });
    if (reply.answers.empty())
      return makeError("{0}", reply.problem());
    if (!reply.succeeded())
      printNote(interrupted ? "stopped; this is the smallest so far"
                            : reply.problem() + "; this is the smallest so far");
    return reply.answers.back();
  }

  llvm::Expected<Reduction> findAndReduce(Run &run) {
    FindingSeeker seeker(run, checking.settings);
    std::optional<Complaint> complaint = chooseFinding(seeker);
    llvm::Expected<Reduction> reduction =
        complaint ? reduce(run, *complaint, seeker.check ? &*seeker.check : nullptr)
                  : makeError("there is no finding to reduce: {0}", whyNone(run, seeker));
    bool mayCrash = (wanted.empty() || wanted == findingName(FindingKind::Crash)) &&
                    !run.trace().program.passes.empty();
    if (reduction || interrupted || !mayCrash)
      return reduction;
    // A pass that reads stray memory may have got through this time.
    llvm::Expected<Reduction> rare = reduce(run, {FindingKind::Crash}, nullptr);
    llvm::consumeError(rare ? reduction.takeError() : rare.takeError());
    return rare ? std::move(rare) : std::move(reduction);
  }

  std::string whyNone(const Run &run, const FindingSeeker &seeker) const {
    if (!wanted.empty())
      return formatText("no step has one of the kind '{0}'", wanted);
    if (llvm::Error fault = pipelineFault(run.trace(), run.trace().steps.size()))
      return llvm::toString(std::move(fault));
    return seeker.check && seeker.check->decided()
               ? "the pipeline runs to its end, and its results are the input's"
               : "the pipeline runs to its end; `tilescope check` says why its results could not "
                 "be compared";
  }

  llvm::Expected<ExitStatus> execute() override {
    if (output == report)
      return makeError("the test and the report need a file each");
    if (input.json && (output == "-" || report == "-"))
      return makeError("the JSON goes to stdout, so -o and --report need files");
    if (llvm::Error error = checking.settle(input))
      return error;
    ProgressLine::sayOnInterrupt(stoppedEarly);
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    InputFiles inputs = filesReadBy(*run, checking.settings.execution);
    for (const std::string &path : {output, report})
      if (llvm::Error error = checkNotAnInput(path, inputs))
        return error;
    llvm::Expected<Reduction> reduction = findAndReduce(*run);
    if (!reduction && interrupted) {
      llvm::consumeError(reduction.takeError());
      llvm::errs() << stoppedEarly;
      return ExitStatus::Interrupted;
    }
    if (!reduction)
      return reduction.takeError();
    ProgressLine::sayOnInterrupt("");

    if (llvm::Error error = writeOutput(output, reduction->test, inputs))
      return error;
    if (!report.empty())
      if (llvm::Error error = writeOutput(report, bugReport(*reduction), inputs))
        return error;
    if (!reduction->doubt.empty())
      printNote("not seen to fail with stock tools: " + reduction->doubt);
    if (input.json)
      printJson(jsonFields(*reduction, {{"finding", findingName(reduction->finding)}}));
    else if (output != "-" && report != "-")
      llvm::outs() << reduction->summary << ".\n"
                   << (reduction->culprit.empty() ? "" : "At fault: " + reduction->culprit + ".\n")
                   << describeProgress(*reduction) << ": " << output << '\n';
    return ExitStatus::Clean;
  }

  InputFlags input;
  ExecutionFlags checking;
  std::string output, report, wanted;
  bool interrupted = false;
};

CommandRegistration<ReduceCommand>
    registration("reduce", "Shrink a crash, an error or wrong numbers to a small lit test");

} // namespace
} // namespace tilescope
