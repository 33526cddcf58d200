#include "core/text/lit/LitScript.h"

#include "core/base/Error.h"
#include "core/text/lit/RunLine.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {

llvm::StringRef litKeywordOn(llvm::StringRef line) {
  llvm::StringRef first;
  for (llvm::StringRef keyword : {"RUN:", "DEFINE:", "REDEFINE:", "XFAIL:", "REQUIRES:",
                                  "UNSUPPORTED:", "ALLOW_RETRIES:", "END."})
    if (size_t at = line.find(keyword);
        at != llvm::StringRef::npos && (first.empty() || line.data() + at < first.data()))
      first = line.substr(at, keyword.size());
  return first;
}

static void readConditions(llvm::StringRef source, const Directives &known, LitScript &script) {
  size_t directiveLines = 0;
  for (llvm::StringRef line : llvm::split(source, '\n')) {
    llvm::StringRef keyword = litKeywordOn(line);
    if (keyword.empty())
      continue;
    llvm::StringRef value = line.substr(keyword.end() - line.begin()).trim();
    if (keyword == "END." && value.empty())
      break;
    if (keyword == "RUN:" || keyword.ends_with("DEFINE:"))
      ++directiveLines;
    else if (keyword == "XFAIL:" && value == "*")
      script.expectsFailure = true;
    else if (keyword != "END." && !value.empty())
      script.doubt = formatText("only the test suite's configuration can settle '{0} {1}'", keyword,
                                value.take_front(100));
  }
  if (directiveLines != known.lineCount)
    script.doubt = "lit also takes a RUN: or DEFINE: that does not start a comment";
}

LitScript scriptOf(llvm::StringRef source, uint32_t runLine) {
  std::vector<RunLine> lines = readRunLines(source);
  if (runLine < 1 || runLine > lines.size() || lines[runLine - 1].directives.empty())
    return {};
  Directives all = readDirectives(source);
  const std::vector<uint32_t> &own = lines[runLine - 1].directives;
  std::vector<bool> taken(all.runs.size(), true);
  for (const RunLine &line : lines)
    for (uint32_t index : line.directives)
      taken[index] = false;

  LitScript script{.doubt = all.endless ? "its substitutions never end" : all.slip};
  for (uint32_t index : own) {
    taken[index] = true;
    script.usesFileCheck |= llvm::StringRef(all.runs[index].text).contains("FileCheck");
  }
  for (uint32_t index = 0; index < all.runs.size(); ++index)
    if (taken[index])
      script.directives.push_back(all.runs[index]);
  script.isWholeTest = script.directives.size() == all.runs.size();
  readConditions(source, all, script);
  return script;
}

} // namespace tilescope
