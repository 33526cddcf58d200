#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"

namespace tilescope {
namespace {

class WindowCommand : public Command {
  void declare(Flags &flags) override { input.declare(flags, /*inputRequired=*/false); }

  llvm::Expected<ExitStatus> execute() override {
    return makeError("name a command; --help lists them");
  }

  InputFlags input;
};

CommandRegistration<WindowCommand> registration("window", "Open the window");

} // namespace
} // namespace tilescope
