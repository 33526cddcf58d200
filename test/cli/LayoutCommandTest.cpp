#include "test/support/Test.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tilescope::test;

namespace {

const std::vector<std::string> typed{"--attr", "inner_dims_pos = [0] inner_tiles = [4]", "--shape",
                                     "10x6"};

Result layout(std::vector<std::string> arguments, const std::vector<std::string> &more = {}) {
  arguments.insert(arguments.begin(), {"tilescope", "layout"});
  llvm::append_range(arguments, more);
  return run(arguments);
}

} // namespace

TEST_CASE("layout command: --at gives an owner with a key for each axis") {
  llvm::json::Value answer = layout(typed, {"--at", "9,5", "--json"}).json();
  CHECK(llvm::formatv("{0}", *answer.getAsObject()->get("owners")).str() ==
        R"([{"inner0":1,"outer0":2,"outer1":5}])");
  CHECK_HOLDS(layout(typed, {"--at", "9,5"}).out, "[9, 5] is at outer0 2, outer1 5, inner0 1");
}

TEST_CASE("layout command: it writes SVG and PNG, and leaves a file alone when it fails") {
  Scratch scratch;
  REQUIRE(layout(typed, {"-o", scratch.path("a b.svg")}).status == 0);
  CHECK_HOLDS(readFile(scratch.path("a b.svg")), "10x6xf32</text>");
  REQUIRE(layout(typed, {"-o", scratch.path("a.png"), "--theme", "dark"}).status == 0);
  CHECK(readFile(scratch.path("a.png")).starts_with("\x89PNG"));

  std::string kept = scratch.write("kept.mlir", "mine");
  CHECK(layout(typed, {"-o", kept}).status == 2);
  CHECK(readFile(kept) == "mine");
}

TEST_CASE("layout command: bad usage names its cause") {
  std::string sample = sourcePath("samples/matmul_bf16.mlir");
  const std::pair<Result, const char *> cases[] = {
      {layout(typed, {"--at", "10,0"}), "[10, 0] is not an element of shape 10x6"},
      {layout(typed, {"--at", "1"}), "[1] is not an element"},
      {layout(typed, {"--at", "a,b"}), "--at takes indices"},
      {layout(typed, {"--shape", "0x4"}), "--shape takes sizes"},
      {layout(typed, {"--shape", "4000000000x4000000000"}), "2^60"},
      {layout(typed, {"--figure", "3"}), "no figure '3'"},
      {layout(typed, {"--size", "9x9", "-o", "-"}), "--size"},
      {layout({"--attr", "#nonsense<"}), "cannot read the text"},
      {layout({"--attr", "f32"}), "no picture of f32"},
      {layout({}), "give an INPUT, or --attr"},
      {layout({sample, "--value", "%none"}), "step 0 has no value %none"},
      {layout({sample, "-p", "pack", "--line", "1"}), "these steps have some: 0"}};
  for (const auto &[result, cause] : cases) {
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, cause);
  }
}
