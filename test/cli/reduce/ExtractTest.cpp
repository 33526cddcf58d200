#include "test/cli/reduce/Reduced.h"

using namespace tilescope;
using namespace tilescope::test;
using llvm::StringRef;

static const char *const model = R"(!t = tensor<3x5xf32>
memref.global "private" constant @table : memref<4xf32> = dense<[1.0, 2.0, 4.0, 8.0]>
func.func private @twice(%x: f32) -> f32 {
  %y = arith.addf %x, %x : f32
  return %y : f32
}
func.func @main(%x: tensor<3x7xf32>, %w: tensor<7x5xf32>, %m: memref<4xf32>) -> !t {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %product = linalg.matmul ins(%x, %w : tensor<3x7xf32>, tensor<7x5xf32>) outs(%zeros : !t) -> !t
  %squared = linalg.square ins(%product : !t) outs(%empty : !t) -> !t
  %table = memref.get_global @table : memref<4xf32>
  affine.for %i = 0 to 4 {
    %v = affine.load %table[%i] : memref<4xf32>
    %d = func.call @twice(%v) : (f32) -> f32
    affine.store %d, %m[%i] : memref<4xf32>
  }
  return %squared : !t
}
)";

static std::string extracted(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"tilescope", "extract", "-"});
  std::string text = outputOf(flags, model);
  outputOf({"mlir-opt"}, text);
  return text;
}

TEST_CASE("extract: one op becomes a function of its operands, with the user's names") {
  std::string text = extracted({"--line", "11"});
  CHECK_HOLDS(text, "@extracted(%x: tensor<3x7xf32>, %w: tensor<7x5xf32>, %zeros: ");
  CHECK_HOLDS(text, "return %product");
  CHECK(StringRef(text).count("linalg.") == 1);
  CHECK(!StringRef(text).contains("@t"));
  CHECK(tilescopeJson({"check", "-", "-p", "pack"}, 0, text)["first_wrong_step"].isNull());
}

TEST_CASE("extract: a range computes what it did in the model") {
  std::string text = extracted({"--line", "10-12"});
  auto firstResult = [](StringRef program) {
    Json ran =
        tilescopeJson({"run", "-", "-p", "none", "--input", "iota", "--input", "iota"}, 0, program);
    return ran["outputs"].at(0)["values"].dump();
  };
  CHECK(firstResult(text) == firstResult(model));
  CHECK(!StringRef(text).contains("affine.for"));
}

TEST_CASE("extract: an op in a loop brings its callee, and a loop its body") {
  std::string call = extracted({"--line", "16"});
  CHECK_HOLDS(call, "func.func private @twice");
  CHECK_HOLDS(call, "@extracted(%v: f32) -> f32");
  std::string loop = extracted({"--line", "13-14"});
  CHECK_HOLDS(loop, "memref.global");
  CHECK_HOLDS(loop, "affine.store");
}

TEST_CASE("extract: from a later step it takes what came of the line") {
  std::string text =
      extracted({"--line", "11", "-p", "linalg-generalize-named-ops", "--step", "1"});
  CHECK(StringRef(text).count("linalg.generic") == 1);
  CHECK_HOLDS(text, "\"reduction\"");
}

TEST_CASE("extract: lines that hold no op, or ops of two functions, are refused") {
  for (auto [lines, message] : {std::pair("1", "no op of a function's body starts on line 1"),
                                {"4-11", "several functions"},
                                {"9-3", "not '9-3'"},
                                {"x", "not 'x'"}}) {
    Result result = run({"tilescope", "extract", "-", "--line", lines}, model);
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, message);
  }
}
