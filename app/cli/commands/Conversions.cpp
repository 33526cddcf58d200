#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/Terminal.h"
#include "core/model/LineText.h"
#include "core/numerics/TileCountsText.h"
#include "core/protocol/requests/ConversionsRequest.h"
#include "viz/results/ConversionsPicture.h"

namespace tilescope {
namespace {

class ConversionsCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    picture.declare(flags, ".svg, .png or .pdf");
  }

  static void printAsJson(const viz::ConversionsChart &chart) {
    constexpr const char *costs[] = {"none", "thread", "warp", "shared"};
    llvm::json::Array steps;
    for (const ConversionsAtStep &step : chart.steps) {
      llvm::json::Array conversions;
      for (const Conversion &each : step.conversions)
        conversions.push_back(
            jsonFields(each, {{"cost", each.cost ? costs[size_t(*each.cost)] : "unknown"}}));
      steps.push_back(jsonObject({{"index", step.step},
                                  {"name", step.pass},
                                  {"bytes", viz::bytesOf(step)},
                                  {"conversions", conversions}}));
    }
    printJson(llvm::json::Object{{"steps", std::move(steps)}});
  }

  static void printAsText(const viz::ConversionsChart &chart) {
    llvm::raw_ostream &out = llvm::outs();
    out << tinted(Tint::Bold, "step  count      bytes  pass") << "\n";
    for (const ConversionsAtStep *step : chart.changes())
      out << formatText("{0,4}  {1,5}  {2,9}  {3}\n", step->step, step->conversions.size(),
                        bytesText(viz::bytesOf(*step)), step->pass);
    const ConversionsAtStep &listed = chart.listed();
    out << "\n"
        << tinted(Tint::Bold, formatText("At step {0} ({1})", listed.step, listed.pass)) << "\n";
    for (const Conversion &each : listed.conversions)
      out << formatText("  printed line {0}: {1}, {2}, cost: {3}\n    from {4}, made by {5}\n",
                        each.printedLine, each.layouts, bytesText(each.bytes),
                        each.cost ? costText(*each.cost) : "unknown",
                        lineText(each.line, each.file), chart.makerOf(each));
    if (listed.conversions.empty())
      out << "  none\n";
  }

  llvm::Expected<ExitStatus> execute() override {
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "last");
    if (!opened)
      return opened.takeError();
    Run &run = opened->run;
    viz::ConversionsChart chart{.chosen = opened->step.index};
    if (llvm::Error error =
            run.answerTo(ConversionsRequest{run.trace().lastGoodStep()}).moveInto(chart.steps))
      return error;
    if (chart.steps.empty())
      return makeError("no step has layouts whose conversions Tilescope follows. For those that "
                       "MLIR itself knows, use `conflicts`");
    if (!picture.output.empty()) {
      std::unique_ptr<viz::Picture> drawn = viz::conversionsPicture(chart);
      if (llvm::Error error = picture.write(*drawn, {}, filesReadBy(run)))
        return error;
    }
    if (picture.output != "-")
      (input.json ? printAsJson : printAsText)(chart);
    return ExitStatus::Clean;
  }

  InputFlags input;
  PictureFlags picture;
  std::string stepName = "last";
};

CommandRegistration<ConversionsCommand>
    registration("conversions", "Count the layout conversions of each step, and say who made them");

} // namespace
} // namespace tilescope
