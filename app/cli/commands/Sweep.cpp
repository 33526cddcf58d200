#include "core/numerics/Sweep.h"

#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/Terminal.h"
#include "core/numerics/ExecutionSummary.h"
#include "viz/results/SweepPicture.h"

namespace tilescope {
namespace {

void printAsJson(llvm::ArrayRef<SweepRequest::Answer> answers) {
  llvm::json::Array list;
  for (const SweepRequest::Answer &answer : answers)
    list.push_back(jsonFields(answer, {{"seconds", orNull(answer.seconds > 0, answer.seconds)},
                                       {"gflops", orNull(answer.gflops > 0, answer.gflops)}}));
  const SweepRequest::Answer *best = fastest(answers);
  printJson(jsonObject(
      {{"candidates", list}, {"best", best ? toJson(best->candidate.pipeline) : nullptr}}));
}

void printAsText(llvm::ArrayRef<SweepRequest::Answer> answers) {
  const SweepRequest::Answer *best = fastest(answers);
  for (const SweepRequest::Answer &answer : answers) {
    std::string speed = durationText(answer.seconds);
    if (answer.gflops > 0)
      speed = formatText("{0,7:F1} GFLOP/s  {1}", answer.gflops, speed);
    llvm::outs() << tinted(&answer == best ? Tint::Green : Tint::Plain,
                           formatText("{0,-30}{1}\n", answer.candidate.label,
                                      answer.problem.empty() ? speed : answer.problem));
  }
  if (best)
    llvm::outs() << '\n'
                 << tinted(Tint::Bold,
                           formatText("The fastest is -p '{0}'", best->candidate.pipeline))
                 << '\n';
}

class SweepCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    running.declare(flags);
    flags.option("--tile", tiles, "A register tile to try, such as 6x64; give it once for each");
    flags.option("--block-factors", blocks,
                 "A block to try, such as 32x32x64; give it once for each");
    picture.declare(flags, ".svg, .png or .pdf");
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<Run &> run = input.open("0");
    if (!run)
      return run.takeError();
    if (llvm::Error error = running.settle(input))
      return error;
    SweepRequest request;
    if (llvm::Error error = sweepRequest(*run, running.settings, tiles, blocks).moveInto(request))
      return error;
    printNote(formatText("timing the present sizes and {0} more", request.candidates.size() - 1));
    const Reply<SweepRequest::Answer> &reply = run->await(request);
    if (llvm::Error error = reply.error())
      return error;
    if (picture.output != "-")
      (input.json ? printAsJson : printAsText)(reply.answers);
    if (!picture.output.empty())
      if (llvm::Error error = picture.write(*viz::sweepPicture(reply.answers), {},
                                            filesReadBy(*run, request.settings)))
        return error;
    return fastest(reply.answers) ? ExitStatus::Clean : ExitStatus::Finding;
  }

  InputFlags input;
  ExecutionFlags running;
  PictureFlags picture;
  std::vector<std::string> tiles, blocks;
};

CommandRegistration<SweepCommand> registration("sweep",
                                               "Time a preset with other block and tile sizes");

} // namespace
} // namespace tilescope
