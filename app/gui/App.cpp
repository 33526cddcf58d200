#include "app/gui/App.h"

#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"

namespace tilescope::gui {

void App::stepTo(StepRef step) { selection().step = std::move(step); }

void App::select(StepRef step, uint32_t printedLine, std::string value) {
  selection() = {std::move(step), selection().against, printedLine, std::move(value)};
  ++selects;
}

void App::open(OpenOptions options, std::string action) {
  bool keepsText = run() && run()->options().text == options.text;
  unlessUnsaved([this, options = std::move(options)] { report(openNow(*this, options, false)); },
                {keepsText ? Leaving::Runs::None : Leaving::Runs::Current, std::move(action)});
}

void App::openBeside(OpenOptions options) {
  later([this, options = std::move(options)] { report(openNow(*this, options, true)); });
}

OpenOptions App::withPipeline(std::string pipeline) const {
  OpenOptions options = currentOptions(*run());
  options.pipeline = std::move(pipeline);
  options.runLine.reset();
  return options;
}

void App::execute(llvm::StringRef commandId) {
  later([this, command = findCommand(commandId)] {
    if (command && isEnabled(*this, *command))
      command->run(*this);
  });
}

bool App::runDeferred() {
  bool any = !deferred.empty();
  while (!deferred.empty())
    for (const std::function<void()> &action : std::exchange(deferred, {}))
      action();
  return any;
}

} // namespace tilescope::gui
