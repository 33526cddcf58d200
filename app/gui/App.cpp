#include "app/gui/App.h"

#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"
#include "app/gui/widgets/Document.h"

namespace tilescope::gui {

static uint32_t counterpartInView(const Document::Text &before, const Document::Text &after,
                                  DiffSide side, uint32_t line) {
  std::shared_ptr<const Document> document = documentFor(before, after);
  return document ? document->texts().counterpart(side, line) : 0;
}

App::App(Session &session) : session(session), follower(counterpartInView) {}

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
