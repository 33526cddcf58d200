// Runs the manual's commands. In a `console` block their output must be the one shown, where `...`
// stands for any text or any lines. In an `sh` block, those on a sample must be accepted.
#include "core/base/Error.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <filesystem>

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Lines = std::vector<std::string>;

struct Example {
  std::string command;
  /// Absent in an `sh` block.
  std::optional<Lines> output;
};

std::vector<Example> examplesIn(llvm::StringRef page) {
  static const llvm::Regex onSample("^tilescope [a-z-]+ samples/");
  std::vector<Example> examples;
  llvm::StringRef language;
  bool continues = false;
  for (llvm::StringRef line : llvm::split(page, '\n')) {
    bool isCommand = true;
    if (continues)
      examples.back().command += "\n" + line.str();
    else if (language == "console" && line.consume_front("$ "))
      examples.push_back({line.str(), Lines()});
    else if (language == "sh" && onSample.match(line))
      examples.push_back({line.str()});
    else
      isCommand = false;
    continues = isCommand && line.ends_with("\\");
    if (line.consume_front("```"))
      language = line;
    else if (language == "console" && !isCommand)
      examples.back().output->push_back(line.str());
  }
  return examples;
}

std::string replaced(const llvm::Regex &pattern, llvm::StringRef text, llvm::StringRef with) {
  std::string result;
  for (llvm::SmallVector<llvm::StringRef> match; pattern.match(text, &match);) {
    result += text.take_front(match[0].data() - text.data()).str() + with.str();
    text = text.drop_front(match[0].end() - text.begin());
  }
  return result + text.str();
}

/// Without what differs from run to run: times, and in a measurement every number.
Lines normalized(const Lines &lines, bool measures) {
  static const llvm::Regex blanks(" +"), time("[0-9.]+ (ms|µs|s)( |$)"),
      number("[0-9]+(\\.[0-9]+)?");
  Lines kept;
  for (const std::string &line : lines) {
    std::string plain = replaced(blanks, replaced(time, line, "TIME "), " ");
    if (llvm::StringRef text = llvm::StringRef(plain).trim(); !text.empty())
      kept.push_back(measures ? replaced(number, text, "N") : text.str());
  }
  return kept;
}

bool matchesLine(llvm::StringRef shown, llvm::StringRef line) {
  std::vector<std::string> parts;
  for (llvm::StringRef part : llvm::split(shown, "..."))
    parts.push_back(llvm::Regex::escape(part.trim()));
  return llvm::Regex("^" + llvm::join(parts, ".*") + "$").match(line);
}

/// The manual may leave notes out.
bool matches(llvm::ArrayRef<std::string> shown, llvm::ArrayRef<std::string> lines) {
  bool skips = !shown.empty() && shown.front() == "...";
  if (skips && matches(shown.drop_front(), lines))
    return true;
  if (lines.empty())
    return shown.empty();
  if (!shown.empty() && !skips && matchesLine(shown.front(), lines.front()))
    return matches(shown.drop_front(), lines.drop_front());
  return (skips || lines.front().starts_with("note:")) && matches(shown, lines.drop_front());
}

void checkPage(const std::string &path) {
  Scratch folder;
  for (const char *name : {"samples", "test"})
    std::filesystem::create_directory_symlink(sourcePath(name), folder.path(name));
  std::string programs = llvm::sys::path::parent_path(findProgram("tilescope")).str();
  for (const Example &example : examplesIn(readFile(path))) {
    Result result = run({"bash", "-c", "cd \"$0\"; PATH=$1:$PATH; exec 2>&1\n" + example.command,
                         folder.path(), programs});
    INFO(path << "\n$ " << example.command << "\n" << result.out.substr(0, 6000));
    CHECK(llvm::is_contained({0, 1, 3}, result.status));
    if (!example.output)
      continue;
    Lines printed, shown = *example.output;
    for (llvm::StringRef line : llvm::split(result.out, '\n'))
      printed.push_back(line.str());
    // What follows the verdict of a profile depends on the CPU.
    bool measures = example.command.starts_with("tilescope profile");
    if (measures)
      shown = {shown.front(), "..."};
    bool isAsShown = matches(normalized(shown, measures), normalized(printed, measures));
    CHECK(isAsShown);
  }
}

std::vector<std::string> pages() {
  std::vector<std::string> all = filesBelow(sourcePath("docs"), ".md");
  all.push_back(sourcePath("README.md"));
  return all;
}

} // namespace

TEST_CASE("manual: its commands give what it shows") {
  for (const std::string &page : pages())
    checkPage(page);
}

TEST_CASE("manual: other output than it shows does not pass") {
  Lines printed{"note: chosen", "step 1 ok", "step 2 wrong", "done"};
  CHECK(matches(Lines{"step 1 ...", "...", "done"}, printed));
  CHECK_FALSE(matches(Lines{"step 1 ok", "done"}, printed));
  CHECK_FALSE(matches(Lines{"...", "step 2 ok", "..."}, printed));
  CHECK_FALSE(matches(Lines{"...", "step 2 wrong"}, printed));
  CHECK(examplesIn(readFile(sourcePath("docs/tutorial.md"))).size() == 6);
}

TEST_CASE("manual: its links lead to pages and headings that exist") {
  static const llvm::Regex link(R"(\]\(([^)#:]*)(#([^)]*))?\))"), signs("[^a-z0-9 _-]");
  for (const std::string &page : pages()) {
    std::string text = readFile(page);
    llvm::StringRef rest = text;
    for (llvm::SmallVector<llvm::StringRef> parts; link.match(rest, &parts);
         rest = rest.drop_front(parts[0].end() - rest.begin())) {
      std::string target =
          parts[1].empty() ? page : (llvm::sys::path::parent_path(page) + "/" + parts[1]).str();
      INFO(page << " links to " << parts[0].str());
      REQUIRE(std::filesystem::exists(target));
      if (parts[3].empty())
        continue;
      std::string other = readFile(target);
      std::set<std::string> anchors;
      for (llvm::StringRef line : llvm::split(other, '\n'))
        if (line.starts_with("#")) {
          std::string anchor = replaced(signs, line.ltrim("# ").lower(), "");
          std::ranges::replace(anchor, ' ', '-');
          anchors.insert(anchors.contains(anchor) ? anchor + "-1" : anchor);
        }
      CHECK(anchors.contains(parts[3].str()));
    }
  }
}
