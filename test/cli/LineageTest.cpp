#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace tilescope::test;

namespace {

/// Ops that multiply or add, from `linalg` down to calls of intrinsics, and the binary of a kernel.
bool computes(const std::string &op) {
  static const llvm::Regex names(
      R"(^linalg\.(generic|add|conv_)|matmul|^vector\.(contract|fma|mask|multi_reduction)$|outerproduct|)"
      R"(^arith\.(mul|add)[fi]$|^llvm\.(f?mul|f?add|intr\.fmuladd|call|call_intrinsic)$|dot|tile_mul|mopa|)"
      R"(dpas|xevm\.mma|^gpu\.binary$)");
  return names.match(op);
}

/// Follows the first op of each such name in the input through every step.
void checkArithmeticIsFollowed(const std::string &file, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"lineage", sourcePath(file)});
  std::set<std::string> names;
  std::set<int64_t> lines;
  for (const Json &op : tilescopeJson(flags)["ops"].items()) {
    if (!computes(op["op"].text()) || !lines.insert(op["printed_line"].number()).second ||
        !names.insert(op["op"].text()).second)
      continue;
    std::vector<std::string> one = flags;
    one.insert(one.end(), {"--printed-line", op["printed_line"].dump()});
    for (const Json &step : tilescopeJson(one)["steps"].items()) {
      INFO(llvm::join(one, " ") << ", step " << step["index"].number());
      REQUIRE(step["ops"].size() > 0);
      std::string lead = step["ops"].at(0)["op"].text();
      INFO(lead);
      REQUIRE(computes(lead));
    }
  }
  CHECK(!names.empty());
}

} // namespace

TEST_CASE("lineage: through every preset, a multiply or add is never gone and stays arithmetic") {
  const char *preset = GENERATE("host{target=haswell}", "host{target=cooperlake}", "pack", "vnni",
                                "amx", "sme", "xegpu");
  for (const char *file :
       {"samples/matmul_f32.mlir", "samples/matmul_int8.mlir", "test/cases/inside/convolution.mlir",
        "test/cases/inside/spelled-out-matmul.mlir"})
    checkArithmeticIsFollowed(file, {"-p", preset});
}

TEST_CASE("lineage: the same through the samples' own pipelines") {
  for (std::string sample : {"amx_bf16", "amx_int8", "flat_pair", "sme_matmul", "wrong_padding",
                             "xegpu_conflict", "xegpu_gemm"})
    checkArithmeticIsFollowed("samples/" + sample + ".mlir", {});
}

TEST_CASE("lineage: each op that is moved out of a warp's region keeps its own line of descent") {
  std::string sample = sourcePath("samples/xegpu_conflict.mlir");
  std::set<int64_t> heirs;
  for (const Json &op : tilescopeJson({"lineage", sample, "--step", "7"})["ops"].items()) {
    if (op["op"].text() != "arith.addf")
      continue;
    Json next = tilescopeJson({"lineage", sample, "--step", "7", "--printed-line",
                               op["printed_line"].dump()})["steps"]
                    .at(8)["ops"];
    REQUIRE(next.size() == 1);
    CHECK(next.at(0)["op"].text() == "arith.addf");
    CHECK(!next.at(0)["guess"].isTrue());
    heirs.insert(next.at(0)["printed_line"].number());
  }
  CHECK(heirs.size() == 8);
}

TEST_CASE("lineage: arithmetic that nothing needs is gone") {
  std::string source = R"(func.func @f(%a: f32, %b: f32) -> f32 {
  %unused = arith.mulf %a, %a : f32
  %used = arith.mulf %a, %b : f32
  return %used : f32
})";
  CHECK(tilescopeJson({"lineage", "-", "-p", "canonicalize", "--line", "2"}, 0, source)["steps"]
            .at(1)["ops"]
            .dump() == "[]");
}
