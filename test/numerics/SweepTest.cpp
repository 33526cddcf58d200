#include "core/numerics/Sweep.h"

#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

const Source script{"s.mlir", R"(func.func @before() -> index {
  %c = arith.constant 4 : index
}
transform.named_sequence @main(%root: !transform.any_op) { // by 7
  %t, %l:2 = transform.structured.tile_using_for %root
      tile_sizes [4, [16]] interchange = [1, 0] : (!transform.any_op) -> !t loc("f":3:9)
  %k, %m = transform.structured.tile_using_for %t tile_sizes [0, %n, 0, 2] : vector<4x8xf32>
  transform.structured.vectorize %k vector_sizes [4, [16], 3] : !transform.any_op
  "transform.loop.unroll"(%l#1) <{factor = 2 : i64, at = array<i64: -1, 5>}> : (!t) -> ()
  %g = transform.apply_registered_pass "p" with options = {"tile-size" = 8, slack = 0.25} to %root
}
#map = affine_map<(d0) -> (d0 * 4)>
func.func @after() -> index {
  %c = arith.constant 4 : index
})"};

std::string listed(const SweepSpace &space) {
  std::string text;
  for (const Knob &knob : space.knobs)
    text += knob.name + "=" + llvm::join(knob.values(), "x") + " ";
  return text;
}

std::vector<SweepRequest::Candidate> varying(const SweepSpace &space,
                                             std::vector<std::string> varied) {
  return unwrap(sweepCandidates(space, {.varied = std::move(varied)}));
}

} // namespace

TEST_CASE("sweep: the numbers are those of transform ops and of options, and no others") {
  const char *ofScript = "6:tile_sizes=4x16 6:interchange=1x0 7:tile_sizes=0x0x2 "
                         "8:vector_sizes=4x16x3 9:factor=2 9:at=-1x5 10:tile-size=8 10:slack=0.25 ";
  CHECK(listed({"cse", script}) == ofScript);
  Source withReturns{script.name, llvm::join(llvm::split(script.bytes, '\n'), "\r\n")};
  CHECK(listed({"cse", withReturns}) == ofScript);
  CHECK(listed({"a{n=1,2 cpu=znver3 m={3, 4}},func.func(a{n=5}),b{pipeline={c{k=0.5},d} v=1x}"}) ==
        "a:n=1x2 a:m=3x4 a#2:n=5 c:k=0.5 ");
}

TEST_CASE("sweep: each combination changes just its own numbers") {
  SweepSpace space("a{n=1,2 m=9},func.func(a{n=5}),b", script);
  auto candidates = varying(space, {"factor=1..3", "a#2:n=50,5", "a:n=7x8x9", "b:new=1x2"});
  REQUIRE(candidates.size() == 7);
  CHECK(candidates[5].label == "factor 3, a#2:n 50, a:n 7x8x9, new 1x2");
  CHECK(candidates[5].pipeline == "a{n=7,8,9 m=9},func.func(a{n=50}),b{new=1,2}");
  std::string expected = script.bytes;
  expected.replace(expected.find("factor = 2"), 10, "factor = 3");
  CHECK(withNumbersOf(candidates[5], script).bytes == expected);
  for (size_t index = 1; index < candidates.size(); ++index)
    CHECK(candidateInUse(space, candidates,
                         {candidates[index].pipeline, withNumbersOf(candidates[index], script)}) ==
          index);
  CHECK_FALSE(
      candidateInUse(space, candidates, {space.pipeline, {script.name, script.bytes + "\n"}}));
  // The present values are not tried twice.
  CHECK(varying(space, {"6:tile_sizes.2=8..32:8"}).size() == 4);
}

TEST_CASE("sweep: vector sizes follow their tile sizes, unless they are varied themselves") {
  SweepSpace space("cse", script);
  auto textOf = [&](std::vector<std::string> varied) {
    return withNumbersOf(varying(space, std::move(varied)).back(), script).bytes;
  };
  CHECK_HOLDS(textOf({"6:tile_sizes=128x8"}), "tile_sizes [128, [8]] interchange = [1, 0]");
  CHECK_HOLDS(textOf({"7.3=6", "6:tile_sizes.1=128"}), "vector_sizes [128, [16], 3]");
  CHECK_HOLDS(textOf({"6:tile_sizes.1=128", "vector_sizes.1=4"}), "vector_sizes [4, [16], 3]");
  CHECK_HOLDS(textOf({"7.3+8.3=6"}), "vector_sizes [4, [16], 6]");
  for (const SweepRequest::Candidate &candidate : varying(space, {}))
    CHECK_HOLDS(withNumbersOf(candidate, script).bytes, "interchange = [1, 0]");
}

TEST_CASE("sweep: mistakes are refused with their cause") {
  SweepSpace space("cse", script);
  for (auto [text, cause] : {std::pair("tile_sizes=4", "may be 6:tile_sizes or 7:tile_sizes"),
                             {"7=4", "has 3 numbers"},
                             {"7.4=4", "no number 4"},
                             {"factor=2x2", "takes one number"},
                             {"factor", "NAME=VALUES"},
                             {"factor=2,", "a value is a number"},
                             {"cse:a=1} other{b=2", "a value is a number"},
                             {"cse:a} other{b=2", "no number called"},
                             {"factor=8..2", "a range is"},
                             {"factor=1..9:0", "a range is"},
                             {"factor=1..2000000000", "at most 1000"},
                             {"7+7.1=1x1x1", "takes one number"},
                             {"7.1+7.1=1", "varied twice"},
                             {"inline:n=1", "no number called"}})
    CHECK_HOLDS(errorOf(sweepCandidates(space, {.varied = {text}})), cause);
  CHECK_HOLDS(errorOf(sweepCandidates(space, {.varied = {"7.1=1..40", "7.2=1..40"}})), "at most");
  CHECK_HOLDS(errorOf(sweepCandidates(space, {.tiles = {"4x4"}})), "use --vary");
  CHECK_HOLDS(errorOf(sweepCandidates({"host"}, {.tiles = {"4x0"}})), "a tile has 2 sizes");
}

TEST_CASE("sweep: a preset gets each pair of a block and a tile") {
  auto candidates =
      unwrap(sweepCandidates({"host{tile-sizes=2,16}"}, {{"4x16", "6x8"}, {"8x16x32"}}));
  REQUIRE(candidates.size() == 3);
  CHECK(candidates[0].label == "as it is");
  CHECK(candidates[2].label == "block 8x16x32, tile 6x8");
  CHECK(candidates[2].pipeline == "host{tile-sizes=6,8 block-factors=8,16,32}");
  CHECK(varying({"host"}, {}).size() == 18);
}
