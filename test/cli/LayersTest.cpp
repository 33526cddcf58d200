// Checking programs of several layers, whose rounding errors do not stay those of one sum.
#include "test/cli/Running.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// `count` times a matmul, a bias and `activation`. The last bias may be left out.
std::string layers(int count, llvm::StringRef type, llvm::StringRef activation,
                   bool lastBias = true) {
  std::string text =
      formatText("!t = tensor<64x64x{0}>\nfunc.func @f(%v0: !t, %w: !t, %bias: !t) -> !t {{\n"
                 "%zero = arith.constant dense<0.0> : !t\n",
                 type);
  for (int layer = 0; layer < count; ++layer)
    text +=
        formatText("%p{0} = linalg.matmul ins(%v{0}, %w : !t, !t) outs(%zero : !t) -> !t\n"
                   "%s{0} = linalg.add ins(%p{0}, {2} : !t, !t) outs(%zero : !t) -> !t\n"
                   "%v{1} = linalg.{3} ins(%s{0} : !t) outs(%zero : !t) -> !t\n",
                   layer, layer + 1, lastBias || layer + 1 < count ? "%bias" : "%zero", activation);
  return text + formatText("return %v{0} : !t\n}\n", count);
}

std::string verdictUnderHost(const std::string &source, std::vector<std::string> flags = {}) {
  flags.insert(flags.end(), {"-p", "host", "--compare", "--json"});
  return jsonAt(onSource("run", source, flags), "comparison/verdict");
}

/// The program runs to its end, and is found the same or, where rounding hides that, undecided.
void checkNoAlarm(const std::string &source, std::vector<std::string> flags) {
  flags.insert(flags.end(), {"-p", "host", "--compare", "--json"});
  Result result = onSource("run", source, flags);
  CHECK(jsonAt(result, "outputs/0/shape") == "[64,64]");
  std::string verdict = jsonAt(result, "comparison/verdict");
  CHECK((verdict == "same" || verdict == "not-run"));
  CHECK(result.status == (verdict == "same" ? 0 : 3));
}

/// Checks a log whose one pass makes `after` of `before`.
int statusOfChange(const std::string &before, const std::string &after,
                   std::vector<std::string> flags = {}) {
  std::string log =
      "// -----// IR Dump Before Edit (edit) //----- //\n" + run({"mlir-opt"}, before).out +
      "// -----// IR Dump After Edit (edit) //----- //\n" + run({"mlir-opt"}, after).out;
  return onSource("check", log, std::move(flags)).status;
}

/// The whole numbers that a single layer gets, which several layers magnify.
std::vector<std::string> unscaledInputs(const Scratch &folder, llvm::StringRef type) {
  REQUIRE(onSource("run", layers(1, type, "abs"), {"-p", "none", "--save-inputs", folder.path()})
              .status == 0);
  return {"--input", folder.path("arg0.npy"), "--input", folder.path("arg1.npy"),
          "--input", folder.path("arg2.npy")};
}

} // namespace

TEST_CASE("layers: generated data neither overflows nor drowns a bias") {
  std::string type = GENERATE("f16", "bf16", "f32");
  CHECK(verdictUnderHost(layers(5, type, "abs")) == "same");
  CHECK(statusOfChange(layers(5, type, "abs"), layers(5, type, "abs", false)) == 1);
}

TEST_CASE("layers: magnified rounding errors raise no false alarm, and hide no fault") {
  Scratch folder;
  std::vector<std::string> inputs = unscaledInputs(folder, "f32");
  for (int count : {4, 6})
    CHECK(verdictUnderHost(layers(count, "f32", "tanh"), inputs) == "same");
  checkNoAlarm(layers(30, "f32", "tanh"), inputs);
  CHECK(statusOfChange(layers(6, "f32", "tanh"), layers(6, "f32", "erf"), inputs) == 1);
}

TEST_CASE("layers: a model whose loops are compiled apart is right") {
  CHECK(verdictUnderHost(layers(40, "f32", "tanh"), {"--threads", GENERATE("1", "2")}) == "same");
}

TEST_CASE("layers: an input that overflows decides nothing") {
  Scratch folder;
  std::vector<std::string> inputs = unscaledInputs(folder, "f16");
  checkNoAlarm(layers(4, "f16", "abs"), inputs);
  CHECK(statusOfChange(layers(8, "f16", "abs"), layers(8, "f16", "abs", false), inputs) == 3);
}

TEST_CASE("layers: an integer that is rounded from more accurate floats is not wrong") {
  checkNoAlarm(R"(!t = tensor<64x64xbf16>
func.func @f(%a: !t, %b: !t, %c: !t) -> tensor<64x64xi8> {
  %p = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  %q = arith.fptosi %p : !t to tensor<64x64xi8>
  return %q : tensor<64x64xi8>
})",
               {"--input", "noise", "--input", "noise"});
}

TEST_CASE("layers: data stays signed where a root is taken only of squares") {
  auto smallestInput = [](llvm::StringRef square) {
    Scratch folder;
    onSource("run",
             formatText(R"(!t = tensor<64xf32>
func.func @f(%a: !t, %b: !t) -> !t {{
  %square = linalg.mul ins({0} : !t, !t) outs(%b : !t) -> !t
  %root = linalg.sqrt ins(%square : !t) outs(%b : !t) -> !t
  return %root : !t
})",
                        square),
             {"-p", "none", "--save-inputs", folder.path()});
    Tensor input = loadNpy(folder.path("arg0.npy"));
    double smallest = input.at(0);
    for (int64_t offset = 1; offset < input.size(); ++offset)
      smallest = std::min(smallest, input.at(offset));
    return smallest;
  };
  CHECK(smallestInput("%a, %a") == -4);
  CHECK(smallestInput("%a, %b") == 1);
}
