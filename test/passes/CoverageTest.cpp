#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <regex>
#include <set>

using namespace tilescope::test;

namespace {

/// The whole names that the first group of `pattern` matches, on the lines that hold `marker`.
std::set<std::string> namesIn(llvm::StringRef text, llvm::StringRef marker, const char *pattern) {
  std::regex name(pattern);
  std::set<std::string> names;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.contains(marker))
      for (std::cregex_iterator match(line.begin(), line.end(), name), end; match != end; ++match)
        names.insert(match->str(1));
  return names;
}

} // namespace

TEST_CASE("each tile pass is run by a lit test") {
  Result listing = run({"tilescope-opt", "--list-passes"});
  REQUIRE(listing.status == 0);
  std::set<std::string> passes = namesIn(listing.out, "--tile-", "^  --(tile-[a-z0-9-]+)");
  REQUIRE(passes.contains("tile-vnni-pack"));

  std::set<std::string> tested;
  for (const std::string &file : filesBelow(sourcePath("test/passes")))
    tested.merge(namesIn(readFile(file), "// RUN:", " --(tile-[a-z0-9-]+)"));
  for (const std::string &pass : passes) {
    INFO("no RUN line under test/passes has --" << pass);
    CHECK(tested.contains(pass));
  }
}
