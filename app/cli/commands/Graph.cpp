#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/OutputFile.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/Terminal.h"
#include "core/protocol/requests/GraphRequest.h"
#include "viz/graph/GraphPicture.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

class GraphCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags);
    declareStep(flags, stepName);
    flags.option("--kind", request.kind,
                 "def-use, or for GPU layouts propagation or layouts; by default the most telling");
    flags.option("--line", request.line, "Centre on an op that stems from this line of the file");
    flags.option("--printed-line", request.printedLine,
                 "Centre on the op on this line of the step's printed IR");
    flags.option("--nodes", request.nodeLimit, "About how many nodes to draw; by default 150");
    picture.declare(flags, ".svg, .png, .pdf or .dot");
  }

  llvm::Error write(const Graph &graph, const InputFiles &inputs) const {
    llvm::StringRef path = picture.output;
    if (path.empty() || path.ends_with_insensitive(".dot") || path.ends_with_insensitive(".gv"))
      return writeOutput(path.empty() ? "-" : path, viz::toDot(graph), inputs);
    llvm::Expected<viz::Placement> placement = viz::placeGraph(graph);
    if (!placement)
      return placement.takeError();
    viz::GraphPicture placed(graph, *placement);
    llvm::Expected<viz::View> view = picture.viewOf(placed);
    return view ? picture.write(placed, *view, inputs) : view.takeError();
  }

  llvm::Expected<ExitStatus> execute() override {
    if (request.nodeLimit < 1 || request.nodeLimit > viz::mostPlacedNodes)
      return makeError("--nodes is from 1 to {0}, not {1}", viz::mostPlacedNodes,
                       request.nodeLimit);
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "0");
    if (!opened)
      return opened.takeError();
    request.step = opened->step;
    llvm::Expected<GraphAnswer> answer = opened->run.answerTo(request);
    if (!answer)
      return answer.takeError();
    if (!request.kind.empty() && request.kind != answer->kind)
      return makeError("step {0} has no graph of kind '{1}'; it has {2}", request.step.text(),
                       request.kind, llvm::join(answer->kinds, ", "));
    if (!answer->graph.note.empty())
      printNote(answer->graph.note);
    if (!input.json || !picture.output.empty())
      if (llvm::Error error = write(answer->graph, filesReadBy(opened->run)))
        return error;
    if (input.json && picture.output != "-")
      printJson(toJson(*answer));
    return ExitStatus::Clean;
  }

  InputFlags input;
  PictureFlags picture;
  std::string stepName = "0";
  GraphRequest request{.nodeLimit = 150};
};

CommandRegistration<GraphCommand> registration("graph", "Draw the graph of the ops around one");

} // namespace
} // namespace tilescope
