// Makes the edits of docs/schedule.md, and holds `profile` to the advice that the page quotes.
#include "core/model/Machine.h"
#include "test/support/Cli.h"

using namespace tilescope::test;

TEST_CASE("profile: the manual's walk leads from each finding to the next, and ends with none") {
  SKIP_UNLESS(tilescope::Machine::host().has("avx2"), "needs AVX2");
  std::string page = readFile(sourcePath("docs/schedule.md"));
  std::string source = readFile(sourcePath("samples/slow_schedule.mlir"));
  llvm::StringRef unread = page;
  auto replace = [&](const std::string &old, const std::string &with) {
    REQUIRE(llvm::StringRef(source).contains(old));
    source.replace(source.find(old), old.size(), with);
  };
  auto addNextBlockBefore = [&](const std::string &line) {
    unread = unread.split("```mlir\n").second;
    replace(line, unread.split("```").first.str() + line);
  };
  auto expect = [&](const char *advice) {
    CHECK_HOLDS(tilescopeJson({"profile", "-", "--target", "haswell"}, 0, source)["summary"].text(),
                advice);
    CHECK_HOLDS(page, advice);
  };

  expect("as its tiles are dynamic");
  replace("[6, 16]", "[8, 16]");
  addNextBlockBefore("%v = ");
  expect("vector.contract is not lowered yet");
  addNextBlockBefore("transform.yield");
  expect("the accumulator is in memory");
  addNextBlockBefore("transform.yield");
  expect("16 accumulators for 16 registers");
  replace("[8, 16]", "[5, 16]");
  expect("the loop spills its vectors of 12 lanes");
  addNextBlockBefore("%v = ");
  expect("None of the known causes of slowness was found");
  CHECK(run({"tilescope", "run", "-", "--compare"}, source).status == 0);
}
