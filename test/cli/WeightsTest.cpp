// Long constants are held once. Whatever leaves Tilescope must have them back, byte for byte.
#include "core/model/Weights.h"

#include "test/cli/Running.h"
#include "test/support/Cli.h"
#include "test/tools/WeightedModel.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr int side = 131;
constexpr size_t layerBytes = sizeof(float) * side * side;
const char *const toLlvm =
    "builtin.module(one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,"
    "convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts)";

WeightForm anyForm() {
  return GENERATE(WeightForm::Hex, WeightForm::LowerCaseHex, WeightForm::Resource,
                  WeightForm::List);
}

} // namespace

TEST_CASE("weights: any text comes back from its stand-ins as it was") {
  std::mt19937 random(23);
  const std::string run(2 * leastWeightBytes + 8, 'A');
  const std::vector<std::string> pieces{"\"0x", "dense<", "[", "\"", ">", "\n", "\r",
                                        "<<",   "0",      "f", run,  run, run,  "ML\xEFR"};
  int shortened = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text;
    for (int count = random() % 12; count--;)
      text += pieces[random() % pieces.size()];
    std::optional<std::string> light = withStandIns(text);
    shortened += light && light->size() < text.size();
    bool same = withWeights(light.value_or(text))->getBuffer() == text;
    CAPTURE(round);
    CHECK(same);
    if (light && !llvm::StringRef(text).starts_with("ML"))
      CHECK(llvm::count(*light, '\n') == llvm::count(text, '\n'));
  }
  CHECK(shortened > 20);
}

TEST_CASE("weights: each step is shown as mlir-opt prints it, also from a trace") {
  Scratch scratch;
  std::string file = scratch.write("model.mlir", weightedModel(3, side, anyForm())),
              trace = scratch.path("model.trace");
  REQUIRE(run({"tilescope", "record", file, "-p", toLlvm, "-o", trace}).status == 0);
  std::string last = outputOf({"mlir-opt", file, std::string("--pass-pipeline=") + toLlvm});
  CHECK((outputOf({"tilescope", "show", file, "-p", toLlvm}) == last));
  CHECK((outputOf({"tilescope", "show", trace}) == last));
  CHECK((outputOf({"tilescope", "show", trace, "--step", "0"}) == outputOf({"mlir-opt", file})));
  CHECK((outputOf({"tilescope", "show", file, "-p", toLlvm, "--opt", findProgram("mlir-opt")}) ==
         last));
  // A list is kept as it was written, beside the bytes that the steps share.
  CHECK(readFile(trace).size() < 3 * layerBytes * 2.5);
  CHECK(outputOf({"tilescope", "diff", trace, "--step", "1"}).size() < layerBytes / 4);

  std::string named = outputOf({"tilescope", "show", file, "--step", "0", "--names"});
  CHECK(llvm::StringRef(named).contains("%weights2 = arith.constant"));
  CHECK((outputOf({"mlir-opt"}, named) == outputOf({"mlir-opt", file})));
}

TEST_CASE("weights: bytecode, a saved test and a reproducer have them") {
  Scratch scratch;
  std::string file = scratch.write("model.mlir", weightedModel(2, side, anyForm())),
              bytecode = scratch.path("model.mlirbc"), part = scratch.path("part.mlir");
  REQUIRE(run({"mlir-opt", file, "--emit-bytecode", "-o", bytecode}).status == 0);
  CHECK((outputOf({"tilescope", "show", bytecode, "-p", "cse"}) ==
         outputOf({"mlir-opt", file, "--cse"})));
  Result saved = run({"tilescope", "save-test", file, "-p", toLlvm, "--step", "2", "-o", part});
  REQUIRE(saved.status == 0);
  CHECK(saved.err.empty());
  CHECK(outputOf({"mlir-opt", part}).size() > 2 * layerBytes);
  CHECK(run({"tilescope", "steps", part, "--lit"}).status == 0);
  REQUIRE(run({"tilescope", "reproduce", file, "-p", "cse", "-o", part}).status == 0);
  CHECK(
      (outputOf({"mlir-opt", part, "--run-reproducer"}) == outputOf({"mlir-opt", file, "--cse"})));
}

TEST_CASE("weights: one changed digit is a change, and a wrong result") {
  Scratch scratch;
  std::string model = weightedModel(1, side, GENERATE(WeightForm::Hex, WeightForm::Resource)),
              other = model;
  // The last weight's sign and exponent.
  other.replace(other.rfind('"') - 2, 2, "41");
  std::string file = scratch.write("a.mlir", model), changed = scratch.write("b.mlir", other);
  CHECK(run({"tilescope", "check", changed, "-p", "cse", "--against", file}).status == 1);
  CHECK(run({"tilescope", "check", file, "-p", "host"}).status == 0);
}

TEST_CASE("weights: a CHECK line that differs in one digit of them fails") {
  Scratch scratch;
  std::string test = outputOf({"tilescope", "save-test", "-", "-p", toLlvm, "--step", "1"},
                              weightedModel(1, side, WeightForm::Hex));
  char &digit = test[test.rfind("\"0x") + 100];
  digit = digit == '1' ? '2' : '1';
  CHECK(run({"tilescope", "steps", scratch.write("test.mlir", test), "--lit"}).status == 1);
}

TEST_CASE("weights: without a temporary folder they stay in the text") {
  std::string model = weightedModel(1, side, WeightForm::Hex);
  CHECK(
      (outputOf({"env", "TMPDIR=/nonexistent", findProgram("tilescope"), "show", "-", "-p", "cse"},
                model) == outputOf({"mlir-opt", "--cse"}, model)));
}

TEST_CASE("weights: a trace that has lost them says so, and runs nothing") {
  Scratch scratch;
  std::string trace = scratch.path("model.trace");
  REQUIRE(run({"tilescope", "record", "-", "-p", "cse", "-o", trace},
              weightedModel(1, side, WeightForm::Hex))
              .status == 0);
  std::string bytes = readFile(trace);
  bytes[bytes.size() / 2] ^= 1;
  Result result = run({"tilescope", "check", scratch.write("damaged.trace", bytes)});
  CHECK(result.status >= 2);
  CHECK_HOLDS(result.err, "some weights are missing");
}
