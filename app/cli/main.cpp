#include "app/cli/Command.h"
#include "app/cli/Environment.h"
#include "app/cli/Manual.h"
#include "app/cli/OptSpellings.h"
#include "app/cli/SafeStreams.h"
#include "app/cli/Terminal.h"
#include "core/base/Error.h"
#include "core/base/Installation.h"

#include <CLI/CLI.hpp>
#include <sstream>

using namespace tilescope;

/// Reports an error, or output that was lost, and gives the status to exit with.
static int finish(llvm::Expected<ExitStatus> status) {
  if (llvm::Error lost = flushOutput()) {
    llvm::consumeError(status.takeError());
    status = std::move(lost);
  }
  if (status)
    return static_cast<int>(*status);
  bool finding = status.errorIsA<Finding>();
  printError(llvm::toString(status.takeError()));
  return static_cast<int>(finding ? ExitStatus::Finding : ExitStatus::BadInput);
}

int main(int argc, char **argv) {
  prepareProcess();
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

  llvm::Expected<std::vector<std::string>> arguments = respell(app, {argv + 1, argv + argc});
  if (!arguments) {
    printError(llvm::toString(arguments.takeError()));
    return static_cast<int>(ExitStatus::BadInput);
  }
  try {
    // CLI11 takes the arguments last to first.
    app.parse(std::vector(arguments->rbegin(), arguments->rend()));
  } catch (const CLI::ParseError &error) {
    std::ostringstream help, complaint;
    bool clean = app.exit(error, help, complaint) == 0;
    llvm::outs() << help.str();
    llvm::errs() << complaint.str();
    return finish(clean ? ExitStatus::Clean : ExitStatus::BadInput);
  }
  if (!manual.empty()) {
    llvm::outs() << (manual == "man"    ? manPage
                     : manual == "bash" ? bashCompletion
                                        : fishCompletion)(app);
    return finish(ExitStatus::Clean);
  }
  std::vector<CLI::App *> named = app.get_subcommands();
  return finish(commands.at(named.empty() ? &app : named.front())->execute());
}
