#include "test/cli/sme/Sme.h"

#include "llvm/Support/Path.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

struct Types {
  const char *operand, *sum, *instruction;
};

void checkMatmul(const Types &types) {
  std::string source = matmulSource("37", "29", "23", types.operand, types.sum);
  checkEveryStepRight(onSource("check", source, {"-p", "sme", "--sweep-svl", "all"}));
  CHECK_HOLDS(onSource("show", source, {"-p", "sme", "--emit", "asm"}).out, types.instruction);
  // `check` compares with the input, so both ends are held to a plain loop as well.
  for (auto [step, backend] : {std::pair("0", "auto"), {"last", "emulated"}, {"last", "qemu"}}) {
    Scratch scratch;
    Result result = onSource("run", source,
                             {"-p", "sme", "--step", step, "--backend", backend, "--svl", "256",
                              "--save-inputs", scratch.path(), "--output", scratch.path("out")});
    INFO(backend << ": " << result.err);
    if (qemuDeclined(result))
      continue;
    REQUIRE(result.status == 0);
    CHECK(loadNpy(scratch.path("out/result0.npy")) == plainMatmul(scratch.path()));
  }
}

/// One entry of a file of cases, as a program of its own.
std::string onlyFunction(llvm::StringRef file, llvm::StringRef name) {
  llvm::StringRef header = file.split("func.func").first;
  llvm::StringRef body =
      file.substr(file.find(("func.func @" + name + "(").str())).split("\n}\n").first;
  return (header + body + "\n}\n").str();
}

/// Compares the last step of each function in a file of cases with its input.
void checkEachFunction(const char *path, const char *lengths) {
  std::string file = readFile(sourcePath(path));
  REQUIRE(llvm::StringRef(file).contains("func.func @"));
  for (llvm::StringRef text : llvm::drop_begin(llvm::split(file, "func.func @")))
    for (llvm::StringRef bits : llvm::split(lengths, ',')) {
      llvm::StringRef name = text.split('(').first;
      Result result = onSource("run", onlyFunction(file, name),
                               {"-p", "sme", "--svl", bits.str(), "--compare"});
      INFO(name.str() << " at " << bits.str());
      CHECK_HOLDS(result.err, "the results are the input's");
      CHECK(result.status == 0);
    }
}

} // namespace

TEST_CASE("sme: an f32 matmul is right at every step and length") {
  checkMatmul({"f32", "f32", "fmopa\tza3.s"});
}
TEST_CASE("sme: an f64 matmul is right at every step and length") {
  checkMatmul({"f64", "f64", "fmopa\tza7.d"});
}
TEST_CASE("sme: an f16 matmul is right at every step and length") {
  checkMatmul({"f16", "f32", "\tfmopa\tza3.s"});
}
TEST_CASE("sme: a bf16 matmul is right at every step and length") {
  checkMatmul({"bf16", "f32", "bfmopa\tza3.s"});
}
TEST_CASE("sme: an int8 matmul is right at every step and length") {
  checkMatmul({"i8", "i32", "smopa\tza3.s"});
}

TEST_CASE("sme: one dynamic matmul serves any size") {
  std::string source = matmulSource("?", "?", "?", "i8", "i32");
  for (auto [m, n, k] : {std::array{1, 1, 1}, {8, 8, 4}, {9, 17, 2}, {70, 3, 41}}) {
    Scratch scratch;
    Result result =
        onSource("run", source,
                 {"-p", "sme", "--svl", "128", "--input", formatText("{0}x{1}", m, k), "--input",
                  formatText("{0}x{1}", k, n), "--input", formatText("{0}x{1}", m, n),
                  "--save-inputs", scratch.path(), "--output", scratch.path("out")});
    INFO(result.err);
    REQUIRE(result.status == 0);
    CHECK(loadNpy(scratch.path("out/result0.npy")) == plainMatmul(scratch.path()));
  }
}

TEST_CASE("sme: a matmul of no elements is left to plain loops") {
  for (const std::string &source : {matmulSource("5", "6", "0"), matmulSource("0", "6", "5")}) {
    Result result = onSource("run", source, {"-p", "sme"});
    INFO(result.err);
    CHECK(result.status == 0);
  }
}

TEST_CASE("sme: other contractions are right") {
  checkEachFunction("test/cases/sme/contractions.mlir", "128");
}

TEST_CASE("sme: strided, partial and transposed transfers are right") {
  checkEachFunction("test/cases/sme/transfers.mlir", "128,512");
}

TEST_CASE("sme: a hand-written schedule lowers with a dynamic k") {
  std::string source = matmulSource("?", "?", "?", "f16", "f32") + R"(
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loops:3 = transform.structured.tile_using_for %op tile_sizes [[4], [8], 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.structured.vectorize %tile vector_sizes [[4], [8], 2] : !transform.any_op
    transform.yield
  }
})";
  checkEveryStepRight(onSource("check", source, {"-p", "sme", "--svl", "128"}));
  CHECK_HOLDS(onSource("show", source, {"-p", "sme", "--step", "arm-sme-outer-product-fusion"}).out,
              "fmopa_2way");
}

TEST_CASE("sme: check names each stock miscompile, and the preset avoids it") {
  std::string transfers = readFile(sourcePath("test/cases/sme/transfers.mlir"));
  struct Case {
    std::string source, pipeline, culprit;
  };
  for (const Case &wrong :
       {Case{readFile(sourcePath("samples/sme_lost_mask.mlir")), "cse,arm-sme-vector-legalization",
             "arm-sme-vector-legalization"},
        Case{onlyFunction(transfers, "strided_slices"),
             "convert-scf-to-cf,func.func(convert-arm-sme-to-llvm)", "convert-arm-sme-to-llvm"},
        Case{onlyFunction(transfers, "on_tensors"), "cse,canonicalize", "canonicalize"}}) {
    Result stock = onSource("check", wrong.source, {"-p", wrong.pipeline, "--json"});
    CHECK(jsonAt(stock, "first_wrong_step") == "2");
    CHECK(jsonAt(stock, "steps/2/name") == wrong.culprit);
    checkEveryStepRight(onSource("check", wrong.source, {"-p", "sme"}));
  }
}

TEST_CASE("sme: what cannot be lowered is refused with its reason") {
  Result unfused = onSource("steps", R"(
func.func @f(%a: vector<[4]xi32>, %out: memref<?x?xi32>, %i: index) {
  %r = vector.outerproduct %a, %a : vector<[4]xi32>, vector<[4]xi32>
  vector.store %r, %out[%i, %i] : memref<?x?xi32>, vector<[4]x[4]xi32>
  return
})");
  CHECK(unfused.status == 1);
  CHECK_HOLDS(unfused.out + unfused.err, "SME has no outer product of i32 on its own");
  Result passed = onSource(
      "steps",
      "func.func @f(%t: vector<[4]x[4]xf32>) { vector.print %t : vector<[4]x[4]xf32> return }",
      {"-p", "sme"});
  CHECK(passed.status == 1);
  CHECK_HOLDS(passed.out + passed.err, "cannot pass from one function to another");
  Result why = onSource("why", matmulSource("8", "8", "8", "i32", "i32"),
                        {"-p", "sme", "--step", "tile-sme-tile"});
  CHECK_HOLDS(why.out, "SME has no outer product of i32 into i32");
}

TEST_CASE("sme: the samples step and run") {
  std::vector<std::string> samples = filesBelow(sourcePath("samples/sme"));
  REQUIRE(samples.size() >= 10);
  for (const std::string &sample : samples) {
    INFO(sample);
    checkEveryStepRight(run({"tilescope", "check", sample, "--svl", "256"}));
  }
}

TEST_CASE("sme: upstream's programs print what their CHECK lines say") {
  std::optional<std::string> folder = publicCorpus("upstream/sme");
  SKIP_UNLESS(folder, "needs TILESCOPE_PUBLIC_CORPUS");
  for (const std::string &file : filesBelow(*folder)) {
    std::vector<std::pair<std::string, std::string>> entries{{"", "CHECK"}};
    if (llvm::sys::path::stem(file) == "outerproduct-f32")
      entries = {{"test_outerproduct_no_accumulator_4x4xf32", "WITHOUT-ACC"},
                 {"test_outerproduct_with_accumulator_4x4xf32", "WITH-ACC"},
                 {"test_masked_outerproduct_no_accumulator_4x4xf32", "WITH-MASK"},
                 {"test_masked_outerproduct_with_accumulator_4x4xf32", "WITH-MASK-AND-ACC"}};
    for (const auto &[entry, prefix] : entries)
      for (auto [pipeline, backend] :
           {std::pair("none", "auto"), {"sme", "emulated"}, {"sme", "qemu"}}) {
        std::vector<std::string> command{"tilescope", "run",       file,   "-p",
                                         pipeline,    "--backend", backend};
        if (!entry.empty())
          command.insert(command.end(), {"--entry", entry});
        Result result = run(command);
        if (qemuDeclined(result))
          continue;
        Result matched = run({"FileCheck", file, "--check-prefix", prefix}, result.out);
        INFO(file << " " << pipeline << " " << backend << "\n" << result.err << matched.err);
        CHECK(result.status == 0);
        CHECK(matched.status == 0);
      }
  }
}
