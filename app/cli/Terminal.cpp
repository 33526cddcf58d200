#include "app/cli/Terminal.h"

#include "app/cli/SafeStreams.h"
#include "core/base/Error.h"

#include "llvm/Support/Process.h"

namespace tilescope {

std::string tinted(Tint tint, llvm::StringRef text) {
  static const bool colours = llvm::sys::Process::StandardOutHasColors() &&
                              llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  static constexpr std::array codes{"0", "1", "2", "31", "32", "33", "36", "1;7;31", "1;7;32"};
  if (!colours || tint == Tint::Plain || text.empty())
    return text.str();
  return formatText("{0}[{1}m{2}{0}[0m", ownEscape(), codes[static_cast<size_t>(tint)], text);
}

static void printAside(llvm::StringRef label, llvm::StringRef message) {
  llvm::outs().flush();
  llvm::errs() << formatText("{0}: {1}\n", label, message.rtrim());
}

void printError(llvm::StringRef message) { printAside("error", message); }
void printNote(llvm::StringRef message) { printAside("note", message); }

void printJson(const llvm::json::Value &value) { llvm::outs() << llvm::formatv("{0:2}\n", value); }

} // namespace tilescope
