#include "app/gui/source/Editor.h"

#include "core/base/Error.h"
#include "core/base/Process.h"
#include "core/text/EditorCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <fcntl.h>
#include <unistd.h>

namespace tilescope::gui {

static std::string firstSetting(llvm::ArrayRef<const char *> variables, const char *otherwise) {
  for (const char *variable : variables)
    if (auto value = llvm::sys::Process::GetEnv(variable);
        value && !llvm::StringRef(*value).trim().empty())
      return *value;
  return otherwise;
}

/// Replaces the first word by its path.
static llvm::Error findProgram(std::vector<std::string> &words, llvm::StringRef remedy) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(words.front());
  if (!path)
    return makeError("There is no program '{0}'. {1}", words.front(), remedy);
  words.front() = *path;
  return llvm::Error::success();
}

llvm::Expected<std::string> openInEditor(const std::string &path, uint32_t line) {
  llvm::SmallString<256> absolute(path);
  if (std::error_code error = llvm::sys::fs::make_absolute(absolute))
    return llvm::createFileError(path, error);
  auto [words, needsTerminal] = editorCommand(
      firstSetting({"TILESCOPE_EDITOR", "VISUAL", "EDITOR"}, "xdg-open"), absolute, line);
  if (words.empty() || words.front().empty())
    return makeError("The editor's setting names no program.");
  std::string name = llvm::sys::path::filename(words.front()).str();
  if (llvm::Error error = findProgram(words, "Name your editor in TILESCOPE_EDITOR or EDITOR."))
    return error;
  if (needsTerminal) {
    words.insert(words.begin(), {firstSetting({"TERMINAL"}, "x-terminal-emulator"), "-e"});
    if (llvm::Error error =
            findProgram(words, formatText("{0} needs a terminal; name one in TERMINAL.", name)))
      return error;
  }
  // Our own input may be the log that is being read.
  Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  llvm::Expected<Process> editor =
      Process::start({std::move(words), {{STDIN_FILENO, nothing}}, /*ownGroup=*/true});
  if (!editor)
    return editor.takeError();
  editor->abandon();
  return name;
}

} // namespace tilescope::gui
