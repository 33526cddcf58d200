#include "app/cli/Manual.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "core/model/TargetDescriptor.h"

#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>

namespace tilescope {

static std::string pipelineWords() { return llvm::join(presetNames(), " ") + " none"; }

static std::vector<const CLI::App *> commandsOf(const CLI::App &app) {
  return app.get_subcommands({});
}

static std::vector<const CLI::Option *> flagsOf(const CLI::App &command) {
  return command.get_options([](const CLI::Option *option) {
    return option->nonpositional() && !option->get_group().empty();
  });
}

static std::string roff(llvm::StringRef text) {
  std::string escaped = "\\&";
  for (char c : text)
    escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
  return escaped;
}

static std::string roffFlag(const CLI::Option &flag) {
  return formatText(".TP\n\\fB{0}\\fR{1}\n{2}\n", roff(flag.get_name(false, true)),
                    flag.get_expected_min() ? " \\fIVALUE\\fR" : "", roff(flag.get_description()));
}

std::string manPage(const CLI::App &app) {
  std::string page = formatText(R"(.TH TILESCOPE 1 "" "{0}"
.SH NAME
tilescope \- a debugger for MLIR tile lowering
.SH SYNOPSIS
.B tilescope
[\fIINPUT\fR] [\fIFLAG\fR...]
.br
.B tilescope
\fICOMMAND INPUT\fR [\fIFLAG\fR...]
.SH DESCRIPTION
Tilescope applies a pass pipeline step by step. It says what each rewrite did, why a pattern did not
fire, where an element lives, and which step made the numbers wrong.
Without a command it opens the window.
.PP
\fIINPUT\fR is a .mlir file, bytecode, a saved trace, a dump log, a dump folder, or \- for stdin.
.PP
As in \fBmlir\-opt\fR, a flag may have one dash or two, and a pass may be given as a flag.
.SH FLAGS OF EVERY COMMAND
)",
                                buildIdentity());
  auto isCommon = [&](const CLI::Option *flag) {
    return llvm::all_of(commandsOf(app), [&](const CLI::App *command) {
      return command->get_option_no_throw(flag->get_name());
    });
  };
  for (const CLI::Option *flag : flagsOf(app))
    page += isCommon(flag) ? roffFlag(*flag) : "";
  page += ".SH COMMANDS\n";
  std::vector<const CLI::App *> commands = commandsOf(app);
  commands.insert(commands.begin(), &app);
  for (const CLI::App *command : commands) {
    page += command == &app ? ".SS The window\n"
                            : formatText(".SS {0}\n{1}.\n", command->get_name(),
                                         roff(command->get_description()));
    for (const CLI::Option *flag : flagsOf(*command))
      page += isCommon(flag) ? "" : roffFlag(*flag);
  }
  return page + R"(.SH EXIT STATUS
0 when nothing was found; 1 for a finding, such as a pass that failed, wrong results or a conflict;
2 for bad usage or input; 3 when \fBcheck\fR could not run the first or the last step.
.SH SEE ALSO
.BR mlir\-opt (1).
\fBtilescope\-opt\fR is \fBmlir\-opt\fR with Tilescope's passes.
)";
}

static std::string flagWords(const CLI::App &command) {
  std::string words;
  for (const CLI::Option *flag : flagsOf(command))
    for (const std::string &name : flag->get_lnames())
      words += " --" + name;
  return words;
}

std::string bashCompletion(const CLI::App &app) {
  std::string names, cases;
  for (const CLI::App *command : commandsOf(app)) {
    names += " " + command->get_name();
    cases += formatText("    {0}) flags='{1}' ;;\n", command->get_name(), flagWords(*command));
  }
  return formatText(R"(_tilescope() {{
  local word=${{COMP_WORDS[COMP_CWORD]} flags words=
  case ${{COMP_WORDS[1]} in
{0}    *) flags='{1}' ;;
  esac
  if [[ $word == -* ]]; then
    words=$flags
  elif [[ ${{COMP_WORDS[COMP_CWORD - 1]} =~ ^(-p|--pipeline|--pass-pipeline)$ ]]; then
    words='{2}'
  elif ((COMP_CWORD == 1)); then
    words='{3}'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _tilescope tilescope
)",
                    cases, flagWords(app), pipelineWords(), names);
}

std::string fishCompletion(const CLI::App &app) {
  auto quoted = [](llvm::StringRef text) {
    return "'" + llvm::join(llvm::split(text, '\''), "\\'") + "'";
  };
  std::string script =
      formatText("complete -c tilescope -s p -l pipeline -x -a '{0}'\n", pipelineWords());
  auto addFlags = [&](const CLI::App &command, const std::string &condition) {
    for (const CLI::Option *flag : flagsOf(command))
      for (const std::string &name : flag->get_lnames())
        script += formatText("complete -c tilescope -n '{0}' -l {1} -d {2}\n", condition, name,
                             quoted(flag->get_description()));
  };
  addFlags(app, "__fish_use_subcommand");
  for (const CLI::App *command : commandsOf(app)) {
    script += formatText("complete -c tilescope -n __fish_use_subcommand -a {0} -d {1}\n",
                         command->get_name(), quoted(command->get_description()));
    addFlags(*command, "__fish_seen_subcommand_from " + command->get_name());
  }
  return script;
}

} // namespace tilescope
