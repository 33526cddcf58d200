#include "core/engine/reduce/OptTool.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "core/text/OptCommand.h"
#include "core/text/Scanner.h"

#include "llvm/Support/Regex.h"

#include <set>

namespace tilescope {
namespace {

struct StackFrame {
  llvm::StringRef line, library;
  /// The digits of the address that do not depend on where the library was loaded.
  llvm::StringRef place;
};

/// The frames of LLVM's stack dump below its signal handler, without those of the C library.
std::vector<StackFrame> framesIn(llvm::StringRef printed) {
  static const llvm::Regex frame("^[0-9]+ +([^ ]+) +0x[0-9a-f]+([0-9a-f]{3})( |$)");
  std::vector<StackFrame> frames;
  bool pastHandler = false;
  for (llvm::StringRef line : llvm::split(printed, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!frame.match(line, &parts))
      continue;
    bool inLibc = parts[1].starts_with("libc.so");
    if (pastHandler && !inLibc)
      frames.push_back({line, parts[1], parts[2]});
    pastHandler |= inLibc;
  }
  return frames;
}

/// What an assertion or a fatal error has said, or empty.
llvm::StringRef lastWordsIn(llvm::StringRef printed) {
  llvm::StringRef before = printed.split("Stack dump").first.split("PLEASE submit").first;
  llvm::StringRef last = before.rtrim().substr(before.rtrim().rfind('\n') + 1);
  bool isFatal = llvm::any_of(std::array{"Assertion", "LLVM ERROR", "UNREACHABLE", "what():"},
                              [&](const char *sign) { return last.contains(sign); });
  return isFatal ? last : "";
}

} // namespace

std::string crashSite(const ToolRun &run) {
  constexpr size_t telling = 3, overflowing = 200;
  std::vector<StackFrame> frames = framesIn(run.err);
  // A stack overflows anywhere within its recursion.
  bool overflows = frames.size() > overflowing;
  llvm::ArrayRef all(frames);
  std::set<std::string> places;
  for (const StackFrame &frame :
       overflows ? all.take_back(overflowing / 2) : all.take_front(telling))
    places.insert((frame.library + frame.place).str());
  return formatText("{0} {1} {2}", run.signal(), gistOf(lastWordsIn(run.err)),
                    llvm::join(places, " "));
}

std::string crashExcerpt(const ToolRun &run) {
  constexpr size_t mostFrames = 8, mostColumns = 160;
  std::vector<std::string> lines;
  if (llvm::StringRef words = lastWordsIn(run.err); !words.empty())
    lines.push_back(words.str());
  std::vector<StackFrame> frames = framesIn(run.err);
  for (const StackFrame &frame : llvm::ArrayRef(frames).take_front(mostFrames))
    lines.push_back(frame.line.take_front(mostColumns).str());
  return llvm::join(lines, "\n");
}

std::string OptTool::programFor(llvm::ArrayRef<PassSpec> passes) const {
  if (own)
    return own.path;
  std::string stock = stockProgram(optToolFor(passes, {}));
  return stock.empty() ? programPath("tilescope-opt") : stock;
}

ToolRun OptTool::run(llvm::StringRef text, llvm::ArrayRef<PassSpec> passes, double limitSeconds,
                     llvm::ArrayRef<std::string> flags) const {
  std::vector<std::string> command{programFor(passes)};
  llvm::append_range(command, dialectFlags(dialects));
  llvm::append_range(command, passFlags(passes, dialects));
  llvm::append_range(command, flags);
  return runTool(std::move(command), text, limitSeconds);
}

std::string OptTool::command(llvm::StringRef file, llvm::ArrayRef<PassSpec> passes) const {
  return optToolFor(passes, dialects, own.name) + (file.empty() ? "" : " ") + file.str() +
         shellFlags(passFlags(passes, dialects));
}

std::string gistOf(llvm::StringRef message) {
  std::string gist;
  int brackets = 0;
  for (llvm::StringRef rest = message.split('\n').first; !rest.empty();) {
    char next = rest.front();
    bool isName = (next == '%' || next == '@' || next == '^') && !nameAt(rest).empty();
    bool opens = next == '[' || (next == '<' && !rest.starts_with("< ") && !rest.starts_with("<="));
    bool closes = brackets > 0 && (next == ']' || next == '>');
    bool isSize = llvm::isDigit(next) || (next == 'x' && rest.size() > 1 && llvm::isDigit(rest[1]));
    brackets += opens - closes;
    if (brackets == 0 && !closes && !isName && !isSize)
      gist += next;
    rest = rest.drop_front(isName ? nameAt(rest).size() : rest.starts_with("->") ? 2 : 1);
  }
  return gist;
}

} // namespace tilescope
