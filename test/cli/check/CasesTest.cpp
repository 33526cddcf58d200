// Check with default flags, on steps that are known to be wrong or sound.
#include "test/cli/check/Checking.h"
#include "test/support/Cli.h"
#include "test/tools/Respelling.h"

#include <set>

using namespace tilescope;
using namespace tilescope::test;

namespace {

Result checkCase(llvm::StringRef path, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"tilescope", "check", path.str(), "--json"});
  return run(flags);
}

std::string reported(llvm::StringRef name) {
  return sourcePath(("test/cases/check/reported/" + name).str());
}

void forEachCase(llvm::StringRef label, llvm::function_ref<void(const Result &)> expect) {
  for (const char *suffix : {".log", ".mlir"})
    for (const std::string &file :
         filesBelow(sourcePath(("test/cases/check/" + label).str()), suffix)) {
      Result result = checkCase(file);
      INFO(file << result.err);
      expect(result);
    }
}

bool isMended(llvm::StringRef name) {
  return engineVersion() == 23 &&
         llvm::is_contained({"switch-wide-case.mlir", "clamp-limits-swapped"}, name);
}

} // namespace

TEST_CASE("cases: each wrong step is a finding") {
  forEachCase("wrong", [](const Result &result) {
    std::set<std::string> verdicts = verdictsOf(result);
    CHECK(result.status == 1);
    CHECK((verdicts.contains("wrong") || verdicts.contains("edge")));
  });
}

TEST_CASE("cases: each sound step is the same") {
  forEachCase("right", [](const Result &result) {
    CHECK(result.status == 0);
    CHECK(verdictsOf(result) == std::set<std::string>{"same"});
  });
}

TEST_CASE("cases: an approximation is never wrong") {
  forEachCase("approximate", [](const Result &result) {
    std::set<std::string> verdicts = verdictsOf(result);
    verdicts.erase("edge");
    CHECK(verdicts == std::set<std::string>{"same"});
  });
}

TEST_CASE("cases: a reported miscompile is put on its own pass and line") {
  using Row = std::tuple<const char *, const char *, const char *, const char *>;
  for (auto [name, kind, pass, line] :
       {Row{"ceil-negative-zero.mlir", "edge", "math-expand-ops", nullptr},
        {"copy-generate-mixed.mlir", "wrong", "affine-data-copy-generate", nullptr},
        {"fusion-external-call.mlir", "wrong", "affine-loop-fusion", "15"},
        {"fusion-past-copy.mlir", "wrong", "affine-loop-fusion", "16"},
        {"model-40-layers.mlir", "wrong", "linalg-specialize-generic-ops", "53"},
        {"parallelize-race.log", "wrong", "affine-parallelize", nullptr},
        {"supervectorize-tail.mlir", "wrong", "affine-super-vectorize", "10"},
        {"switch-wide-case.mlir", "wrong", "convert-scf-to-cf", "4"},
        {"twelve-loops.mlir", "wrong", "affine-super-vectorize", "50"},
        {"xevm-workgroup-sum.mlir", "wrong", "convert-gpu-to-llvm-spv", nullptr}}) {
    if (isMended(name))
      continue;
    Result result = checkCase(reported(name));
    INFO(name);
    CHECK(result.status == 1);
    std::string step = jsonAt(result, formatText("first_{0}_step", kind));
    CHECK(jsonAt(result, "steps/" + step + "/name") == pass);
    if (line)
      CHECK(jsonAt(result, "cause/line") == line);
  }
}

TEST_CASE("cases: each fault of a stock pass that the manual lists is a finding") {
  using Row = std::pair<std::string, const char *>;
  for (const auto &[name, pass] : {Row{"clamp-limits-swapped", "math-expand-ops"},
                                   {"masked-unit-reduction", "canonicalize"},
                                   {"masked-transposed-transfer", "convert-vector-to-scf"},
                                   {"masked-write-not-copied", "one-shot-bufferize"},
                                   {"masked-maximum", "convert-vector-to-llvm"},
                                   {"least-index-divided", "convert-index-to-llvm"},
                                   {"rounding-mode-ignored", "convert-arith-to-llvm"},
                                   {"expm1-cancels", "convert-math-to-llvm"}}) {
    if (isMended(name))
      continue;
    Result result = checkCase(sourcePath("test/cases/stock-bugs/" + name + ".mlir"), {"-p", pass});
    INFO(name);
    CHECK(result.status == 1);
    CHECK(jsonAt(result, "steps/0/verdict") == "same");
    if (name == "masked-unit-reduction")
      CHECK(jsonAt(result, "cause/op") == "arith.select");
  }
}

TEST_CASE("cases: a sound pass is not blamed for a fault of the stock lowering") {
  Result result = checkCase(reported("switch-wide-case.mlir"), {"-p", "inline,canonicalize"});
  CHECK(result.status == 0);
  CHECK(jsonAt(result, "reference") == "interpreter");
  // The steps between these two passes are lowered in part.
  Result mixed = checkCase(reported("switch-wide-case.mlir"),
                           {"-p", "convert-arith-to-llvm,convert-func-to-llvm,convert-scf-to-cf"});
  CHECK(jsonAt(mixed, "first_wrong_step") == "3");
}

TEST_CASE("cases: every preset is the same on the sound samples") {
  using Row = std::pair<const char *, const char *>;
  auto [preset, sample] =
      GENERATE(Row{"host", "matmul_f32"}, Row{"pack", "matmul_int8"}, Row{"vnni", "matmul_bf16"},
               Row{"amx", "amx_int8"}, Row{"sme", "sme_matmul"}, Row{"host", "sme_matmul"});
  Result result = checkCase(sourcePath(formatText("samples/{0}.mlir", sample)), {"-p", preset});
  INFO(preset << " " << sample << result.err);
  CHECK(result.status == 0);
  CHECK(verdictsOf(result) == std::set<std::string>{"same"});
}
