#include "core/text/EditorCommand.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

namespace tilescope {

/// The words that follow the editor's own.
static std::vector<llvm::StringRef> placeWords(llvm::StringRef editor) {
  if (llvm::is_contained({"code", "code-insiders", "codium", "cursor"}, editor))
    return {"--goto", "{file}:{line}"};
  if (llvm::is_contained({"subl", "zed", "hx", "helix"}, editor))
    return {"{file}:{line}"};
  if (llvm::is_contained({"kate", "kwrite", "idea", "clion", "pycharm", "mousepad"}, editor))
    return {"--line", "{line}", "{file}"};
  if (editor == "xdg-open")
    return {"{file}"};
  return {"+{line}", "{file}"};
}

static std::string filledIn(llvm::StringRef word, llvm::StringRef path, uint32_t line) {
  std::string result;
  while (!word.empty())
    if (word.consume_front("{file}")) {
      result += path;
    } else if (word.consume_front("{line}")) {
      result += std::to_string(line);
    } else {
      result += word.front();
      word = word.drop_front();
    }
  return result;
}

EditorCommand editorCommand(llvm::StringRef setting, llvm::StringRef path, uint32_t line) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> own;
  llvm::cl::TokenizeGNUCommandLine(setting, saver, own);
  if (own.empty())
    return {};
  std::vector<llvm::StringRef> words(own.begin(), own.end());
  llvm::StringRef editor = llvm::sys::path::filename(words.front());
  EditorCommand command;
  command.needsTerminal = llvm::is_contained({"vi", "vim", "nvim", "nano", "pico", "micro", "hx",
                                              "helix", "kak", "joe", "mcedit", "ne", "editor"},
                                             editor) ||
                          llvm::is_contained(words, "-nw");
  if (!setting.contains("{file}"))
    llvm::append_range(words, placeWords(editor));
  for (llvm::StringRef word : words)
    command.words.push_back(filledIn(word, path, std::max(line, 1U)));
  return command;
}

} // namespace tilescope
