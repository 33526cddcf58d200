#pragma once

#include "app/cli/Flags.h"
#include "core/base/Registered.h"

#include "llvm/Support/Error.h"

#include <functional>
#include <memory>

namespace tilescope {

enum class ExitStatus { Clean = 0, Finding = 1, BadInput = 2, Undecided = 3, Interrupted = 130 };

class Command {
public:
  virtual ~Command() = default;
  virtual void declare(Flags &flags) = 0;
  /// An error is printed for the command, and exits as `Finding` or `BadInput` by its type.
  virtual llvm::Expected<ExitStatus> execute() = 0;
};

struct CommandEntry {
  /// The command called `window` is the one that runs when none is named.
  std::string name;
  std::string summary;
  std::function<std::unique_ptr<Command>()> make;
};

/// `static CommandRegistration<StepsCommand> registration("steps", "List the steps");`
template <class T>
struct CommandRegistration : Registered<CommandEntry> {
  CommandRegistration(std::string name, std::string summary)
      : Registered({std::move(name), std::move(summary), [] { return std::make_unique<T>(); }}) {}
};

} // namespace tilescope
