#include "core/text/lit/LitTest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

namespace tilescope {

std::vector<llvm::StringRef> splitChunks(llvm::StringRef source, llvm::StringRef marker) {
  std::vector<llvm::StringRef> chunks;
  size_t start = 0;
  for (size_t at = source.find(marker); at != llvm::StringRef::npos;
       at = source.find(marker, at + marker.size())) {
    // A longer rule of dashes, or a dump's header, is an ordinary comment.
    llvm::StringRef rest = source.substr(at + marker.size(), 1);
    if (rest == "-" || rest == "/")
      continue;
    chunks.push_back(source.slice(start, at));
    start = std::min(source.find_first_of("\r\n", at), source.size());
  }
  chunks.push_back(source.substr(start));
  return chunks;
}

std::string withTrueLineNumbers(llvm::StringRef source, llvm::StringRef chunk) {
  return std::string(source.take_front(chunk.data() - source.data()).count('\n'), '\n') +
         chunk.str();
}

bool Expectation::matches(const Diagnostic &diagnostic) const {
  if (diagnostic.severity != severity || diagnostic.position.line != line)
    return false;
  if (!hasExpressions)
    return llvm::StringRef(diagnostic.message).contains(text);
  std::string expression;
  for (llvm::StringRef rest = text; !rest.empty();) {
    auto [literal, tail] = rest.split("{{");
    auto [inner, after] = tail.split("}}");
    expression += llvm::Regex::escape(literal) + (inner.empty() ? "" : "(" + inner.str() + ")");
    rest = after;
  }
  return llvm::Regex(expression).match(diagnostic.message);
}

std::vector<Expectation> readExpectations(llvm::StringRef source) {
  static const llvm::Regex comment(
      R"(expected-(error|warning|remark|note)(-re)? *(@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\})");
  std::vector<Expectation> expectations;
  std::vector<size_t> waitingForBelow;
  uint32_t number = 0, lastPlainLine = 0;
  for (llvm::StringRef line : llvm::split(source, '\n')) {
    ++number;
    llvm::SmallVector<llvm::StringRef, 6> parts;
    if (!line.contains("expected-") || !comment.match(line, &parts)) {
      lastPlainLine = number;
      for (size_t index : std::exchange(waitingForBelow, {}))
        expectations[index].line = number;
      continue;
    }
    llvm::StringRef kind = parts[1], place = parts[4];
    if (kind == "note")
      continue;
    int offset = 0;
    llvm::to_integer(place.ltrim('+'), offset, 10);
    uint32_t at = place == "above" ? lastPlainLine : number + offset;
    if (place == "below")
      waitingForBelow.push_back(expectations.size());
    Severity severity = llvm::StringSwitch<Severity>(kind)
                            .Case("error", Severity::Error)
                            .Case("warning", Severity::Warning)
                            .Default(Severity::Remark);
    expectations.push_back(
        {severity, place == "unknown" ? 0 : at, parts[5].str(), !parts[2].empty()});
  }
  return expectations;
}

} // namespace tilescope
