#include "test/support/Cli.h"

using namespace tilescope::test;

namespace {

std::string schedulePath() { return sourcePath("test/cases/sweep/schedule.mlir"); }

} // namespace

TEST_CASE("sweep: each size of a schedule has its reason, and one that fails has no speed") {
  Json sweep =
      tilescopeJson({"sweep", schedulePath(), "--vary", "tile_sizes=4x16x1,24x32x1,0x16x1,5x16x1"});
  Json candidates = sweep["candidates"];
  CHECK(candidates.at(0)["label"].text() == "as it is: 1x1x1");
  CHECK(candidates.at(1)["changes"].at(1)["to"].text() == "16");
  CHECK_HOLDS(candidates.at(2)["reason"].text(), " accumulators for ");
  CHECK(candidates.at(3)["seconds"].isNull());
  CHECK_HOLDS(candidates.at(3)["problem"].text(), "expected number of loops");
  CHECK_FALSE(llvm::StringRef(candidates.at(3)["problem"].text()).contains('\n'));
  CHECK_HOLDS(candidates.at(4)["reason"].text(), "plain loops: linalg.matmul");
  CHECK(sweep["best_index"].number() > 0);
}

TEST_CASE("sweep: a number that makes the results wrong gets no time, and an idle one cannot win") {
  Scratch scratch;
  std::string file = scratch.write("pad.mlir", R"(!t = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @f(%a: tensor<5x7xf32>, %b: tensor<7x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
    %r = linalg.matmul ins(%a, %b : tensor<5x7xf32>, tensor<7x3xf32>) outs(%c : tensor<5x3xf32>) -> tensor<5x3xf32>
    return %r : tensor<5x3xf32>
  }
  transform.named_sequence @__transform_main(%root: !t {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!t) -> !t
    %idle = transform.param.constant 3 : i64 -> !transform.param<i64>
    transform.print %mm : !t
    %padded, %pad, %copy = transform.structured.pad %mm pad_to_multiple_of [4]
        {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [2]} : (!t) -> (!t, !t, !t)
    transform.yield
  }
})");
  Json sweep = tilescopeJson({"sweep", file, "--vary", "padding_values.1+padding_values.2=1.0,0.0",
                              "--vary", "constant=4"});
  CHECK_HOLDS(sweep["candidates"].at(1)["problem"].text(), "wrong");
  CHECK(sweep["candidates"].at(1)["seconds"].isNull());
  CHECK_HOLDS(sweep["candidates"].at(2)["reason"].text(), "the same code as 'as it is");
  CHECK(sweep["best_index"].number() == 0);
}

TEST_CASE("sweep: a transform library is swept, and patched in place of the input") {
  Scratch scratch;
  std::string text = readFile(schedulePath());
  size_t payload = text.find("  func.func"), end = text.find("  transform.named_sequence");
  std::string input = scratch.write("f.mlir", text.substr(payload, end - payload));
  std::string library = scratch.write("library.mlir", text.erase(payload, end - payload));
  std::string patch = outputOf(
      {"tilescope", "sweep", input, "-p",
       "transform-preload-library{transform-library-paths=" + library + "},transform-interpreter",
       "--vary", "library.mlir:6=4x16x1", "--patch"});
  CHECK_HOLDS(patch, "library.mlir");
  CHECK_HOLDS(
      patch,
      "\n+    %tile, %loops:3 = transform.structured.tile_using_for %mm tile_sizes [4, 16, 1]");
  CHECK(readFile(library) == text);
}

TEST_CASE("sweep: a script's numbers are listed only where the pipeline runs it") {
  std::string file = schedulePath();
  Json first = tilescopeJson({"sweep", file, "--list"})["numbers"].at(0);
  CHECK(first["name"].text() == "10:tile_sizes");
  CHECK(first["values"].dump() == R"(["1","1","1"])");
  CHECK(tilescopeJson({"sweep", file, "--list", "-p", "cse"})["numbers"].size() == 0);
}

TEST_CASE("sweep: a candidate that is wrong only on other data is neither named nor patched in") {
  std::string file = sourcePath("test/cases/sweep/row-maximum.mlir");
  Json sweep = tilescopeJson({"sweep", file, "--vary", "tile_sizes=32x128,30x128"});
  CHECK(sweep["candidates"].at(1)["seconds"].isNull());
  CHECK_HOLDS(sweep["candidates"].at(1)["problem"].text(), "wrong: ");
  CHECK(sweep["candidates"].at(2)["checked"].isTrue());
  CHECK(sweep["best_index"].number() == 2);
  Result patch = run({"tilescope", "sweep", file, "--vary", "tile_sizes=32x128", "--patch"});
  CHECK(patch.out.empty());
  CHECK_HOLDS(patch.err, "the patch is empty");
}
