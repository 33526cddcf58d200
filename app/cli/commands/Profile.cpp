#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/Terminal.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/numerics/ProfileText.h"
#include "core/numerics/TileCountsText.h"
#include "core/session/queries/SavedCheck.h"
#include "core/session/queries/Timings.h"

#include <set>

namespace tilescope {
namespace {

constexpr size_t mostRows = 10;
constexpr double leastShare = 0.01;

void printHeading(llvm::StringRef text) {
  llvm::outs() << '\n' << tinted(Tint::Bold, text) << '\n';
}

/// Breaks at spaces, with each line under the text of a row of shares.
void printIndented(llvm::StringRef text, Tint tint = Tint::Plain) {
  constexpr size_t width = 90;
  while (!text.empty()) {
    size_t end = text.size() <= width ? text.size() : text.rfind(' ', width);
    if (end == llvm::StringRef::npos)
      end = text.find(' ');
    llvm::outs() << "        " << tinted(tint, text.take_front(end)) << '\n';
    text = text.substr(end).ltrim();
  }
}

void printFindings(llvm::ArrayRef<SpeedFinding> findings) {
  if (!findings.empty())
    printHeading("Findings");
  std::set<std::string> said;
  for (const SpeedFinding &finding : findings) {
    llvm::outs() << formatText("{0,6}  ", percentText(finding.share))
                 << tinted(Tint::Yellow, finding.title) << "  "
                 << tinted(Tint::Dim, "(" + linesText(finding.place) + ")") << '\n';
    if (!said.insert(finding.cure).second && finding.movesData())
      continue;
    printIndented(finding.message);
    printIndented("Cure: " + finding.cure, Tint::Cyan);
  }
}

void printHotLoop(const Profile &profile) {
  const LoopFacts *loop = profile.hotLoop();
  if (!loop)
    return;
  printHeading(profile.samples ? "The hot loop" : "The loop that multiplies most");
  llvm::outs() << formatText("{0,6}  {1}  ", profile.samples ? percentText(loop->share) : "",
                             loop->place.op)
               << tinted(Tint::Dim, "(" + linesText(loop->place) + ")") << '\n';
  std::vector<std::string> counts;
  for (auto [count, noun] : countsOf(*loop))
    counts.push_back(formatText("{0} {1}", count, noun));
  printIndented(llvm::join(counts, ", "));
  for (const std::string &remark : remarksOn(*loop, profile.code.machine))
    printIndented(remark);
}

void printOps(llvm::ArrayRef<OpShare> ops) {
  if (!ops.empty())
    printHeading("Ops");
  for (const OpShare &op : ops.take_front(mostRows))
    if (op.share >= leastShare)
      llvm::outs() << formatText("{0,6}  {1,-24}  ", percentText(op.share), op.place.op)
                   << tinted(Tint::Dim, linesText(op.place)) << '\n';
}

void printLines(llvm::ArrayRef<LineShare> lines) {
  if (!lines.empty())
    printHeading("Lines of your file");
  for (const LineShare &line : lines.take_front(mostRows))
    if (line.share >= leastShare)
      llvm::outs() << formatText("{0,6}  line {1}\n", percentText(line.share), line.line);
}

void printTiles(const TileCountsRequest::Answer &tiles) {
  printHeading("Counts from the emulator");
  for (const CountLine &line : describe(tiles))
    llvm::outs() << formatText("        {0,-16}{1,12}  {2}\n", line.title, line.count, line.detail);
}

void printVersions(llvm::ArrayRef<Timing> versions) {
  if (versions.size() < 2)
    return;
  printHeading("Versions of this file");
  for (const Timing &timing : versions) {
    std::string time = timing.seconds ? durationText(*timing.seconds) : "no speed";
    // The sign for micro takes two bytes and one column.
    size_t columns = time.size() - llvm::StringRef(time).contains("µ");
    llvm::outs() << formatText("{0,6}  ", timing.version);
    llvm::outs().indent(columns < 8 ? 8 - columns : 0)
        << time << "  " << timing.reason << "  "
        << tinted(Tint::Dim, timing.change.empty() ? "" : "(" + timing.change + ")") << '\n';
  }
}

class ProfileCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    running.declare(flags);
  }

  void print(const StepRef &step, const ProfileRequest::Answer &answer) const {
    const Profile &profile = answer.profile;
    if (input.json)
      return printJson(
          jsonFields(answer, {{"step", step},
                              {"machine", profile.code.machine},
                              {"summary", profile.headline()},
                              {"gflops", orNull(answer.gflops() > 0, answer.gflops())},
                              {"peak_gflops", orNull(answer.peakGflops > 0, answer.peakGflops)},
                              {"loops", profile.code.loops},
                              {"lines", profile.lineShares()},
                              {"tiles", tiles},
                              {"versions", versions}}));
    if (profile.samples)
      llvm::outs() << tinted(Tint::Bold, profile.headline()) << '\n';
    llvm::outs() << formatText("Step {0} of @{1}{2}{3}: {4}\n", step.text(), answer.entry,
                               profile.code.machine.empty() ? "" : " for ", profile.code.machine,
                               speedText(answer));
    if (std::string caveat = plainLoopsText(profile); !caveat.empty())
      llvm::outs() << caveat << '\n';
    printFindings(profile.findings);
    printHotLoop(profile);
    printOps(profile.ops);
    printLines(profile.lineShares());
    if (tiles)
      printTiles(*tiles);
    printVersions(versions);
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, stepName);
    if (!opened)
      return opened.takeError();
    if (llvm::Error error = running.settle(input))
      return error;
    Run &run = opened->run;
    ProfileRequest request = profileRequest(run, running.settings, opened->step);
    Provenance provenance = provenanceOf(run, running.settings);
    llvm::Expected<ProfileRequest::Answer> answer = run.answerTo(request);
    if (!answer)
      return answer.takeError();
    if (wasFoundWrong(run, running.settings, opened->step))
      *answer = withoutSpeed(std::move(*answer));
    llvm::for_each(answer->notes, printNote);

    if (answer->emulated) {
      tiles =
          llvm::expectedToOptional(run.answerTo(TileCountsRequest{request.step, request.settings}));
      if (tiles && !tiles->counts.any())
        tiles.reset();
    } else if (opened->step == StepRef{uint32_t(run.trace().program.passes.size())}) {
      Timings timings = Timings::of(run);
      timings.add(run, provenance, *answer);
      versions = timings.comparableWith(provenance);
    }
    print(opened->step, *answer);
    return ExitStatus::Clean;
  }

  InputFlags input;
  ExecutionFlags running;
  std::string stepName = "last";
  std::optional<TileCountsRequest::Answer> tiles;
  std::vector<Timing> versions;
};

CommandRegistration<ProfileCommand> registration("profile",
                                                 "Show where a step's time goes, and why");

} // namespace
} // namespace tilescope
