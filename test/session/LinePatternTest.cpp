#include "core/session/queries/LinePattern.h"

#include "core/base/Error.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <random>
#include <regex>

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string pick(std::mt19937 &random, std::initializer_list<const char *> choices) {
  return choices.begin()[random() % choices.size()];
}

/// In the syntax that RE2 and ECMAScript share.
std::string randomRegex(std::mt19937 &random, int depth) {
  std::string regex;
  for (unsigned count = 1 + random() % 3; count > 0; --count) {
    if (depth > 0 && random() % 3 == 0)
      regex += "(" + (random() % 8 ? randomRegex(random, depth - 1) : "") + "|" +
               randomRegex(random, depth - 1) + ")" + pick(random, {"", "", "?"});
    else
      regex +=
          pick(random, {"add",    "addf", "Mul", "mul", "f32",  "\\.",  ".",  ".*", " ", "\\s",
                        "[0-9]+", "%",    "@",   "`",   "[^a]", "[am]", "x?", "^",  "$", "\\b"});
  }
  return regex;
}

std::vector<std::string> randomLines(std::mt19937 &random) {
  std::vector<std::string> lines(60);
  for (std::string &line : lines)
    for (unsigned count = random() % 9; count > 0; --count)
      line +=
          pick(random, {"add", "addf", "ADD", "mul", "Mul", "f32", ".", " ", "%", "12", "@", "`"});
  return lines;
}

} // namespace

TEST_CASE("find: a pattern gives the lines that std::regex gives, one line at a time") {
  std::mt19937 random(18);
  size_t matched = 0;
  for (int round = 0; round < 600; ++round) {
    std::string regex = randomRegex(random, 2);
    bool ignoreCase = random() % 2;
    std::vector<std::string> lines = randomLines(random);
    lines.back() += "x";
    std::regex peer(regex, ignoreCase ? std::regex::icase : std::regex::ECMAScript);
    std::vector<std::string> expected, found;
    for (auto [index, line] : llvm::enumerate(lines))
      if (std::regex_search(line, peer))
        expected.push_back(formatText("{0}:{1}", index + 1, line));
    std::string text = llvm::join(lines, "\n") + (round % 2 ? "\n" : "");
    unwrap(LinePattern::create(regex, ignoreCase)).scan(text, [&](const LinePattern::Line &line) {
      found.push_back(formatText("{0}:{1}", line.number, line.text));
      return true;
    });
    INFO(regex << (ignoreCase ? " in any case" : ""));
    REQUIRE(found == expected);
    matched += !expected.empty();
  }
  CHECK(matched > 200);
}

TEST_CASE("find: a pattern that makes a backtracking matcher hang ends") {
  int lines = 0;
  unwrap(LinePattern::create("^(a+)+$", false))
      .scan(std::string(200'000, 'a') + "b\naaa\n", [&](const LinePattern::Line &line) {
        CHECK(line.number == 2);
        return ++lines > 0;
      });
  CHECK(lines == 1);
}
