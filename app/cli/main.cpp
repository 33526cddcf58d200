#include "app/cli/Command.h"
#include "app/cli/Manual.h"
#include "app/cli/Terminal.h"
#include "core/model/Error.h"
#include "core/model/Installation.h"

#include <CLI/CLI.hpp>
#include <csignal>

using namespace tilescope;

static ExitStatus execute(Command &command) {
  llvm::Expected<ExitStatus> status = command.execute();
  llvm::outs().flush();
  // A reader that has seen enough, as `head` has, is no fault of ours.
  if (llvm::outs().error() == std::errc::broken_pipe)
    llvm::outs().clear_error();
  if (llvm::outs().has_error()) {
    printError("cannot write the output: " + llvm::outs().error().message());
    llvm::outs().clear_error();
    llvm::consumeError(status.takeError());
    return ExitStatus::BadInput;
  }
  if (status)
    return *status;
  bool finding = status.errorIsA<Finding>();
  printError(llvm::toString(status.takeError()));
  return finding ? ExitStatus::Finding : ExitStatus::BadInput;
}

int main(int argc, char **argv) {
  std::signal(SIGPIPE, SIG_IGN);
  CLI::App app(
      "Tilescope, a debugger for MLIR tile lowering. Without a command it opens the window.",
      "tilescope");
  app.set_version_flag("--version", buildIdentity());
  app.require_subcommand(0, 1);
  std::string manual;
  Flags(app).choice("--manual", manual, {"man", "bash", "fish"},
                    "Print the man page, or a shell's completions");

  std::vector<CommandEntry> &entries = Registered<CommandEntry>::all();
  std::ranges::sort(entries, {}, &CommandEntry::name);
  std::map<const CLI::App *, std::unique_ptr<Command>> commands;
  for (const CommandEntry &entry : entries) {
    CLI::App *parser =
        entry.name == "window" ? &app : app.add_subcommand(entry.name, entry.summary);
    Flags flags(*parser);
    (commands[parser] = entry.make())->declare(flags);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return static_cast<int>(app.exit(error) == 0 ? ExitStatus::Clean : ExitStatus::BadInput);
  }
  if (!manual.empty()) {
    llvm::outs() << (manual == "man"    ? manPage
                     : manual == "bash" ? bashCompletion
                                        : fishCompletion)(app);
    return 0;
  }
  std::vector<CLI::App *> named = app.get_subcommands();
  ExitStatus status = execute(*commands.at(named.empty() ? &app : named.front()));
  llvm::errs().clear_error();
  return static_cast<int>(status);
}
