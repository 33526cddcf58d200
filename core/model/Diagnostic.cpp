#include "core/model/Diagnostic.h"

#include "core/base/Error.h"

#include <array>

namespace tilescope {

llvm::StringRef severityName(Severity severity) {
  static constexpr std::array names{"error", "warning", "note", "remark"};
  return names[static_cast<size_t>(severity)];
}

static bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

/// The part of `line` around `column`, and under it a caret.
static std::string renderCaret(llvm::StringRef line, size_t column) {
  constexpr size_t reach = 100;
  size_t at = std::min(column - 1, line.size());
  llvm::StringRef before = line.take_front(at).take_back(reach).drop_while(continuesCharacter);
  size_t end = std::min(at + reach, line.size());
  while (end < line.size() && continuesCharacter(line[end]))
    ++end;
  std::string indent;
  for (char byte : before)
    if (!continuesCharacter(byte))
      indent += byte == '\t' ? '\t' : ' ';
  return formatText("\n{0}{1}\n{2}^", before, line.slice(at, end), indent);
}

std::string render(const Diagnostic &diagnostic) {
  const SourcePosition &at = diagnostic.position;
  std::string text;
  if (at.line)
    text = formatText("{0}:{1}:{2}: ", at.file, at.line, at.column);
  text += formatText("{0}{1}: {2}", diagnostic.expected ? "expected " : "",
                     severityName(diagnostic.severity), diagnostic.message);
  if (!diagnostic.excerpt.empty() && at.column)
    text += renderCaret(diagnostic.excerpt, at.column);
  for (const std::string &note : diagnostic.notes)
    text += "\nnote: " + note;
  return text;
}

} // namespace tilescope
