#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/OutputFile.h"
#include "app/gui/MainLoop.h"

namespace tilescope {
namespace {

class WindowCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags, /*inputRequired=*/false);
    input.declareAgainst(flags);
    flags.option("--step", window.step,
                 "The step to open at: a number, a child such as 4.2, last, or a pass name");
    flags.option("--printed-line", window.line, "The line of that step's IR to select");
    flags.option("--value", window.value, "The value on that line to select");
    flags.option("--view", window.view,
                 "The tab to show: layout, graph, why, results, assembly, lit");
    flags.option("--lesson", window.lesson,
                 "Play a lesson: a .lesson file, or a bundled one's name");
    flags.option("--page", window.page, "The lesson's page to start at, from 1");
    flags.choice("--theme", window.theme, {"dark", "light"}, "The colours");
    flags.option("--size", size, "The window's size before scaling, such as 1280x720");
    flags.option("--scale", window.scale, "Pixels for each unit of size; by default the screen's");
    flags.option("--do", window.commands, "Run a command of the window, such as run.check");
    flags.option("--screenshot", screenshot,
                 "Write the window to this PNG once all work is done, and quit");
  }

  llvm::Expected<ExitStatus> execute() override {
    if (llvm::Error error = input.validate())
      return error;
    auto [width, height] = llvm::StringRef(size).split('x');
    auto fits = [](llvm::StringRef text, uint32_t &value) {
      return !text.getAsInteger(10, value) && value >= 400 && value <= 8192;
    };
    if (!size.empty() && !(fits(width, window.width) && fits(height, window.height)))
      return makeError("--size is WIDTHxHEIGHT, each from 400 to 8192, not '{0}'", size);
    if (window.scale != 0 && !(window.scale >= 0.5 && window.scale <= 4))
      return makeError("--scale is from 0.5 to 4, not {0}", window.scale);
    if (llvm::Error error = input.readAgainst())
      return error;
    window.input = input.options;
    window.seed = input.seed;
    if (!screenshot.empty())
      window.screenshot = [&](llvm::StringRef png, InputFiles inputs) {
        inputs.insert(inputs.end(), {input.options.path, window.lesson});
        return writeOutput(screenshot, png, inputs);
      };
    if (llvm::Error error = gui::runWindow(window))
      return error;
    return ExitStatus::Clean;
  }

  InputFlags input;
  gui::WindowOptions window;
  std::string size, screenshot;
};

CommandRegistration<WindowCommand> registration("window", "Open the window");

} // namespace
} // namespace tilescope
