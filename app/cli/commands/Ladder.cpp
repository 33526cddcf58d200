#include "app/cli/Command.h"
#include "app/cli/ExecutionFlags.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/Terminal.h"
#include "core/numerics/ExecutionSummary.h"
#include "core/session/queries/Timings.h"
#include "viz/results/SpeedPictures.h"

#include "llvm/Support/FormatAdapters.h"

namespace tilescope {
namespace {

std::string figureText(const std::optional<double> &figure) {
  return figure ? threeDigits(*figure) : "-";
}

void printAsText(const Ladder &ladder) {
  size_t width = 4;
  for (const Rung &rung : ladder.rungs)
    width = std::max(width, rung.name.size());
  llvm::outs() << tinted(Tint::Bold,
                         formatText("{0,5}  {1}{2,10}{3,9}{4,10}\n", "step",
                                    llvm::fmt_align("pass", llvm::AlignStyle::Left, width), "ms",
                                    "GFLOP/s", "ops/byte"));
  for (auto [index, rung] : llvm::enumerate(ladder.rungs)) {
    std::string gain = gainText(ladder.rungs, index), reason = reasonText(rung);
    llvm::outs() << formatText("{0,5}  {1}{2,10}{3,9}{4,10}  ", rung.step.text(),
                               llvm::fmt_align(rung.name, llvm::AlignStyle::Left, width),
                               rung.seconds ? threeDigits(*rung.seconds * 1e3) : "-",
                               figureText(rung.gflops), figureText(rung.intensity));
    if (!gain.empty())
      llvm::outs() << tinted(gainAt(ladder.rungs, index)->factor > 1 ? Tint::Green : Tint::Red,
                             gain)
                   << (reason.empty() ? "" : "; ");
    llvm::outs() << tinted(Tint::Dim, reason) << '\n';
  }
  const Roofs &roofs = ladder.roofs;
  llvm::outs() << "\nRoofs: "
               << (roofs.peakGflops > 0 ? threeDigits(roofs.peakGflops) + " GFLOP/s; " : "")
               << formatText("{0} GB/s from L1, {1} from L2 and {2} from memory\n",
                             threeDigits(roofs.firstCache), threeDigits(roofs.secondCache),
                             threeDigits(roofs.memory));
}

class LadderCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    running.declare(flags);
    flags.flag("--roofline", roofline, "Draw the roofline with -o, in place of the ladder");
    picture.declare(flags, ".svg, .png or .pdf");
  }

  llvm::Expected<ExitStatus> execute() override {
    if (roofline && picture.output.empty())
      return makeError("--roofline draws a picture; name its file with -o");
    llvm::Expected<Run &> run = input.open("last");
    if (!run)
      return run.takeError();
    if (llvm::Error error = running.settle(input))
      return error;
    LadderRequest request = ladderRequest(*run, running.settings);
    const Reply<LadderRequest::Answer> &reply = run->ask(request);
    bool interrupted = input.progressLine.waitInterruptibly(
        *run, [&] { return run->ask(request).done(); }, [&] { return reply.activity; });
    Ladder ladder(reply.answers);
    if (interrupted && ladder.rungs.empty())
      return ExitStatus::Interrupted;
    if (interrupted)
      printNote("stopped; these are the rungs so far");
    else if (llvm::Error error = reply.error())
      return error;
    if (picture.output != "-" && input.json)
      printJson(jsonObject({{"rungs", ladder.rungs}, {"roofs", ladder.roofs}}));
    else if (picture.output != "-")
      printAsText(ladder);
    if (!picture.output.empty())
      if (llvm::Error error =
              picture.write(roofline ? *viz::rooflinePicture(ladder) : *viz::ladderPicture(ladder),
                            {}, filesReadBy(*run, request.settings)))
        return error;
    if (interrupted)
      return ExitStatus::Interrupted;
    if (llvm::Error error = pipelineFault(run->trace(), run->trace().steps.size() - 1))
      return error;
    return ExitStatus::Clean;
  }

  InputFlags input;
  ExecutionFlags running;
  PictureFlags picture;
  bool roofline = false;
};

CommandRegistration<LadderCommand>
    registration("ladder", "Time every step, to see which pass earned the speed");

} // namespace
} // namespace tilescope
