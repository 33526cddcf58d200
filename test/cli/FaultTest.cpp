#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "test/support/Cli.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

Json faultOf(const std::string &name) {
  return tilescopeJson({"why", sourcePath("test/cases/inside/" + name + ".mlir")}, 1)["fault"];
}

constexpr const char *threeOps = R"(func.func @f(%a: i32, %b: i32, %c: i32) -> i32 {
  %s = arith.addi %a, %b : i32
  %d = arith.subi %s, %c : i32
  %p = arith.muli %d, %a : i32
  return %p : i32
})";

Json faultIn(const std::string &pass, const std::string &source = threeOps) {
  std::vector<std::string> arguments{
      "why", "-", "-p", pass, "--load-pass-plugin", programPath("libfaulty-plugin.so")};
  if (pass == "dawdle" || pass.ends_with("hang"))
    arguments.insert(arguments.end(), {"--timeout", "2"});
  return tilescopeJson(arguments, 1, source)["fault"];
}

} // namespace

TEST_CASE("fault: a conversion pattern that breaks the op around it is named") {
  Json fault = faultOf("scf-inside-affine");
  CHECK(fault["culprit"].text() == "IfLowering");
  CHECK(fault["line"].number() == 5);
  CHECK(fault["child"].text() == "1.1");
}

TEST_CASE("fault: a pattern that crashes on broken IR is not the culprit") {
  Json fault = faultOf("dead-values-uncalled");
  CHECK(fault["culprit"].text().empty());
  CHECK_HOLDS(fault["explanation"].text(),
              "on scf.for (line 6). But the IR was invalid before that");
  CHECK_HOLDS(fault["explanation"].text(),
              "in the pass's own code, outside any pattern: null operand");
}

TEST_CASE("fault: an op that cannot be legalized comes with the pass that lowers it") {
  CHECK_THAT(faultOf("pool-not-legalized")["explanation"].text(),
             Catch::Matches(R"(func.func\(tosa-to-linalg-named\)( or \S+)? must run first\..*)"));
}

TEST_CASE("fault: the culprit is the code that went wrong first") {
  auto [pass, culprit, line, words] = GENERATE(table<std::string, std::string, int, std::string>({
      {"spoil-then-crash", "Spoils", 3, "It crashes in Crashes on arith.muli (line 4). But"},
      {"spoil-then-hang", "Spoils", 3, "in Hangs on arith.muli (line 4). But"},
      {"spoil-then-abort", "Spoils", 3, "It crashes in the pass's own code"},
      {"spoil-then-complain", "Spoils", 3, "The first error comes from Complains"},
      {"spoil-then-rename", "Spoils", 3, "first fails verification after Spoils"},
      {"spoil-and-decline", "SpoilsAndDeclines", 3, "changes it and then declines"},
      {"spoil-by-hand-then-rename", "", 0, "in the pass's own code"},
      {"only-complain", "Complains", 4, "The first error comes from Complains"},
      {"only-hang", "Hangs", 4, "It hangs"},
  }));
  Json fault = faultIn(pass);
  INFO(pass << ": " << fault.dump());
  CHECK(fault["culprit"].text() == culprit);
  CHECK(fault["line"].number() == line);
  CHECK_HOLDS(fault["explanation"].text(), words);
}

TEST_CASE("fault: an op that may stay is not blamed for a cast that remains") {
  Json fault = faultIn("narrow-in-conversion");
  CHECK_HOLDS(fault["message"].text(), "unresolved materialization");
  CHECK(!llvm::StringRef(fault["explanation"].text()).contains("must be converted"));
}

TEST_CASE("fault: a pattern that erases its op and declines is blamed for the crash after it") {
  Json fault = faultOf("erases-and-declines");
  CHECK(fault["culprit"].text() == "StoreNdDistribution");
  CHECK_HOLDS(fault["explanation"].text(), "erases that op and then declines");
}

TEST_CASE("fault: a pass that is slow is not said to go round in circles") {
  std::string source = "func.func @f(%v0: i32) {\n";
  for (int index = 0; index < 1000; ++index)
    source += formatText("%v{0} = arith.subi %v{1}, %v0 : i32\n", index + 1, index);
  std::string explanation = faultIn("dawdle", source + "return\n}")["explanation"].text();
  CHECK(!explanation.empty());
  CHECK(!llvm::StringRef(explanation).contains("keeps firing"));
}
