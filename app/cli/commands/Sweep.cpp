#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/SafeStreams.h"
#include "app/cli/Terminal.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/session/queries/Sweeps.h"
#include "viz/results/SweepPicture.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

using Answers = llvm::ArrayRef<SweepRequest::Answer>;

void printAsJson(Answers answers) {
  llvm::json::Array list;
  for (const SweepRequest::Answer &answer : answers)
    list.push_back(jsonFields(answer, {{"seconds", orNull(answer.seconds > 0, answer.seconds)},
                                       {"gflops", orNull(answer.gflops > 0, answer.gflops)}}));
  const SweepRequest::Answer *best = fastest(answers);
  printJson(jsonObject({{"candidates", list},
                        {"best", best ? toJson(best->candidate.pipeline) : nullptr},
                        {"best_index", best ? toJson(int64_t(best - answers.begin())) : nullptr}}));
}

std::string conclusion(const SweepRequest::Candidate &best,
                       const SweepRequest::Candidate &present) {
  std::string pipeline = formatText("The fastest is -p '{0}'", best.pipeline);
  if (best.changes.empty())
    return pipeline;
  return (best.pipeline == present.pipeline ? "The fastest changes "
                                            : pipeline + ", and changes ") +
         changesText(best);
}

void printAsText(Answers answers) {
  const SweepRequest::Answer *best = fastest(answers);
  size_t width = 30;
  for (const SweepRequest::Answer &answer : answers)
    width = std::max(width, answer.candidate.label.size() + 2);
  for (const SweepRequest::Answer &answer : answers) {
    std::string speed = durationText(answer.seconds);
    // A µ is two bytes.
    speed.append(std::max(9 + int(llvm::StringRef(speed).count("µ")) - int(speed.size()), 1), ' ');
    if (answer.gflops > 0)
      speed = formatText("{0,7:F1} GFLOP/s  {1}", answer.gflops, speed);
    std::string line = answer.candidate.label;
    line.resize(width, ' ');
    line += answer.problem.empty() ? speed + answer.reason : answer.problem;
    llvm::outs() << tinted(&answer == best ? Tint::Green : Tint::Plain,
                           llvm::StringRef(line).rtrim())
                 << '\n';
  }
  if (!best)
    return;
  bool sweptScript =
      llvm::any_of(answers, [](auto &each) { return !each.candidate.changes.empty(); });
  llvm::outs() << '\n'
               << tinted(Tint::Bold, sweptScript && best == answers.begin()
                                         ? "The schedule is fastest as it is"
                                         : conclusion(best->candidate, answers.front().candidate))
               << '\n'
               << tinted(best->caveat.empty() ? Tint::Plain : Tint::Yellow, assuranceOf(*best))
               << '\n';
  size_t unchecked =
      llvm::count_if(answers, [](auto &each) { return each.problem.empty() && !each.checked; });
  if (unchecked)
    llvm::outs() << formatText(
        "{0} of the others had no check, and {1} known to be right on one set of data only.\n",
        unchecked, unchecked == 1 ? "is" : "are");
}

void printKnobs(const SweepSpace &space, bool json) {
  llvm::json::Array list;
  size_t width = 0;
  for (const Knob &knob : space.knobs) {
    width = std::max(width, knob.name.size() + 2);
    list.push_back(jsonObject({{"name", knob.name},
                               {"values", knob.values()},
                               {"owner", knob.owner},
                               {"file", orNull(knob.line > 0, knob.file)},
                               {"line", orNull(knob.line > 0, knob.line)}}));
  }
  if (json)
    return printJson(jsonObject({{"numbers", list}}));
  if (space.knobs.empty())
    printNote("the pipeline and its schedule spell out no number");
  for (const Knob &knob : space.knobs) {
    std::string values = knob.numbers.empty() ? "default" : llvm::join(knob.values(), "x");
    llvm::outs() << tinted(Tint::Plain, knob.name + std::string(width - knob.name.size(), ' '))
                 << formatText("{0,-12} ", values) << tinted(Tint::Dim, knob.owner) << '\n';
  }
}

llvm::Error printPatch(const Run &run, const SweepSpace &space, Answers answers) {
  const SweepRequest::Answer *best = fastest(answers);
  if (!best)
    return makeFinding("no candidate has a speed. {0}: {1}", answers.front().candidate.label,
                       answers.front().problem);
  if (!best->caveat.empty())
    printNote(assuranceOf(*best));
  if (best->candidate.pipeline != space.pipeline)
    printNote(formatText("the fastest needs -p '{0}'", best->candidate.pipeline));
  if (best->candidate.changes.empty()) {
    printNote("the fastest changes no number of a schedule, so the patch is empty");
    return llvm::Error::success();
  }
  llvm::Expected<FilePatch> patch = candidatePatch(run, space, best->candidate);
  if (!patch)
    return patch.takeError();
  printData(patch->unified());
  printNote(patch->summary);
  return llvm::Error::success();
}

class SweepCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    running.declare(flags);
    flags.option("--vary", choice.varied,
                 "NAME=VALUES for a number of the schedule or a pass's option, such as "
                 "tile_sizes=4x16,6x16 or 22.1=2..8; give it once for each");
    flags.flag("--list", list, "Name the numbers that can be varied, and run nothing");
    flags.option("--tile", choice.tiles,
                 "A preset's register tile to try, such as 6x64; give it once for each");
    flags.option("--block-factors", choice.blocks,
                 "A preset's block to try, such as 32x32x64; give it once for each");
    flags.flag("--patch", patch, "Print the fastest as a patch to the schedule");
    picture.declare(flags, ".svg, .png or .pdf");
  }

  llvm::Error print(const Run &run, const SweepSpace &space, Answers answers) const {
    if (patch)
      return printPatch(run, space, answers);
    if (picture.output != "-")
      (input.json ? printAsJson : printAsText)(answers);
    return llvm::Error::success();
  }

  llvm::Expected<ExitStatus> execute() override {
    if (patch && (input.json || picture.output == "-"))
      return makeError("--patch prints the patch alone, so it goes with neither --json nor -o -");
    llvm::Expected<Run &> run = input.open("0");
    if (!run)
      return run.takeError();
    SweepSpace space = sweepSpaceOf(*run);
    if (list) {
      printKnobs(space, input.json);
      return ExitStatus::Clean;
    }
    if (llvm::Error error = running.settle(input))
      return error;
    SweepRequest request;
    if (llvm::Error error = sweepRequest(*run, running.settings, space, choice).moveInto(request))
      return error;
    printNote(formatText("timing the present sizes and {0} more", request.candidates.size() - 1));
    const Reply<SweepRequest::Answer> &reply = run->await(request);
    if (llvm::Error error = reply.error())
      return error;
    if (llvm::Error error = print(*run, space, reply.answers))
      return error;
    if (!picture.output.empty())
      if (llvm::Error error = picture.write(*viz::sweepPicture(reply.answers), {},
                                            filesReadBy(*run, request.settings)))
        return error;
    return fastest(reply.answers) ? ExitStatus::Clean : ExitStatus::Finding;
  }

  InputFlags input;
  ExecutionFlags running;
  PictureFlags picture;
  SweepChoice choice;
  bool list = false, patch = false;
};

CommandRegistration<SweepCommand>
    registration("sweep", "Time a schedule, a pipeline or a preset with other numbers");

} // namespace
} // namespace tilescope
