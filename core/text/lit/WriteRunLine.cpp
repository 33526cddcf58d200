#include "core/text/lit/WriteRunLine.h"

#include "core/text/OptCommand.h"

namespace tilescope {

/// Lit substitutes after a single `%`, and a command ends with its line.
static std::string forLit(llvm::StringRef command) {
  std::string text;
  for (char c : command)
    text += c == '%' ? "%%" : std::string(1, c == '\n' || c == '\r' ? ' ' : c);
  return text;
}

std::string writeRunLine(const OptInvocation &invocation, llvm::StringRef rest) {
  std::string tool = optToolFor(invocation.passes, invocation.dialects, invocation.tool);
  std::string arguments;
  if (!invocation.passes.empty())
    arguments = " --pass-pipeline=" + shellWord(pipelineText(invocation.passes));
  for (const std::string &flag : invocation.flags)
    arguments += " " + shellWord(flag);
  return "// RUN: " + forLit(tool) + " %s" + forLit(arguments) + (rest.empty() ? "" : " ") +
         rest.str() + "\n";
}

} // namespace tilescope
