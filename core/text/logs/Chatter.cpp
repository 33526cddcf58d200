#include "core/text/logs/Chatter.h"

#include "core/text/logs/PastedText.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

/// `file:line:column: error: message`, where the position may be missing.
static std::optional<Diagnostic> parseDiagnostic(llvm::StringRef line) {
  size_t first = llvm::StringRef::npos;
  Diagnostic diagnostic;
  for (Severity severity : {Severity::Error, Severity::Warning, Severity::Note, Severity::Remark}) {
    std::string label = severityName(severity).str() + ": ";
    size_t at = line.take_front(4096).find(label);
    if (at < first && (at == 0 || line.take_front(at).ends_with(": "))) {
      first = at;
      diagnostic = {severity, line.substr(at + label.size()).str()};
    }
  }
  if (first == llvm::StringRef::npos)
    return std::nullopt;
  auto [fileAndLine, column] = line.take_front(first).rtrim(": ").rsplit(':');
  auto [file, number] = fileAndLine.rsplit(':');
  SourcePosition position{file.str()};
  if (llvm::to_integer(number, position.line, 10) && llvm::to_integer(column, position.column, 10))
    diagnostic.position = std::move(position);
  return diagnostic;
}

static bool tellsOfCrash(llvm::StringRef line) {
  return llvm::any_of(std::array{"PLEASE submit a bug report", "Stack dump", "LLVM ERROR",
                                 "UNREACHABLE executed", "Segmentation fault", "Aborted",
                                 "Please report issues to"},
                      [&](const char *start) { return line.starts_with(start); }) ||
         (line.contains("Assertion `") && line.ends_with("failed."));
}

bool attachChatter(Step &step, llvm::StringRef chatter) {
  constexpr size_t outputLimit = 1 << 20;
  bool crashed = false, inNote = false;
  for (llvm::StringRef rest = chatter.trim('\n'); !rest.empty();) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    if (isFence(line))
      continue;
    crashed |= tellsOfCrash(line.rtrim());
    std::optional<Diagnostic> diagnostic = crashed ? std::nullopt : parseDiagnostic(line);
    if (!diagnostic) {
      // A note that quotes an op with regions goes on for many lines.
      inNote &= !line.empty() && llvm::StringRef(" }^%\"").contains(line.front());
      if (!inNote && step.output.size() < outputLimit)
        step.output += (line.take_front(outputLimit) + "\n").str();
      continue;
    }
    auto [excerpt, afterExcerpt] = rest.split('\n');
    if (auto [caret, afterCaret] = afterExcerpt.split('\n'); caret.trim(" \t~") == "^") {
      diagnostic->excerpt = excerpt;
      rest = afterCaret;
    }
    inNote = diagnostic->severity == Severity::Note && !step.diagnostics.empty();
    if (inNote)
      step.diagnostics.back().notes.push_back(diagnostic->message.substr(0, 2000));
    else
      step.diagnostics.push_back(std::move(*diagnostic));
  }
  return crashed;
}

} // namespace tilescope
