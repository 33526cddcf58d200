// Holds our flat pairs to MLIR 23's own pattern for them, on seeded kernels.
#include "test/cli/Running.h"
#include "test/support/Cli.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

const char *const upstreamScript = R"(
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.x86.vector_contract_to_packed_type_dot_product
    } : !transform.any_op
    transform.yield
  }
})";

/// One row of A times two neighbouring runs of B's columns, at a seeded place.
std::string flatPair(std::mt19937 &random, bool ofBytes, int lanes) {
  int depth = ofBytes ? 4 : 2, first = random() % 7, width = first + 2 * lanes + random() % 5;
  std::string source = formatText(R"(
#flat = {{indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                          affine_map<(m, n, k) -> (m, n)>],
         iterator_types = ["parallel", "parallel", "reduction"]}
!A = memref<1x{0}x{3}>
!B = memref<{0}x{2}x{3}>
!C = memref<1x{2}x{4}>
!a = vector<1x{0}x{3}>
!b = vector<{0}x{1}x{3}>
!c = vector<1x{1}x{4}>
func.func @f(%A: !A, %B: !B, %C: !C) {{
  %0 = arith.constant 0 : index
  %at0 = arith.constant {5} : index
  %at1 = arith.constant {6} : index
  %narrow = ub.poison : {3}
  %wide = ub.poison : {4}
  %a = vector.transfer_read %A[%0, %0], %narrow {{in_bounds = [true, true]} : !A, !a
)",
                                  depth, lanes, width, ofBytes ? "i8" : "bf16",
                                  ofBytes ? "i32" : "f32", first, first + lanes);
  for (const char *line :
       {"%b{0} = vector.transfer_read %B[%0, %at{0}], %narrow {{in_bounds = [true, true]} : !B, !b",
        "%c{0} = vector.transfer_read %C[%0, %at{0}], %wide {{in_bounds = [true, true]} : !C, !c",
        "%r{0} = vector.contract #flat %a, %b{0}, %c{0} : !a, !b into !c",
        "vector.transfer_write %r{0}, %C[%0, %at{0}] {{in_bounds = [true, true]} : !c, !C"})
    for (int half : {0, 1})
      source += formatText(line, half) + "\n";
  return source + "return\n}\n";
}

std::string resultsFromZero(const std::string &source, const char *pipeline) {
  return tilescopeJson(
             {"run", "-", "-p", pipeline, "--input", "random", "--input", "random", "--input", "0"},
             0, source)["outputs"]
      .dump();
}

} // namespace

TEST_CASE("upstream's flat pairs: ours take what its pattern does, with the same results") {
  const char *ours = "tile-contract-to-dot{target=diamondrapids}";
  std::mt19937 random(23);
  int compared = 0, wrongInMlir = 0;
  for (bool ofBytes : {false, true})
    for (int lanes : {4, 8, 16}) {
      std::string source = flatPair(random, ofBytes, lanes);
      INFO(source);
      // For some widths, MLIR's pattern makes a shuffle that does not verify.
      std::string theirs =
          run({"mlir-opt", "--transform-interpreter"}, source + upstreamScript).out;
      if (theirs.empty() || llvm::StringRef(theirs).contains("vector.contract "))
        continue;
      ++compared;
      std::string lowered = outputOf({"tilescope", "show", "-", "-p", ours}, source);
      CHECK(llvm::StringRef(lowered).count(".dot") + llvm::StringRef(lowered).count("vpdp") == 2);
      CHECK(onSource("check", source, {"-p", ours}).status == 0);
      // At 16 lanes, MLIR's shuffles the accumulators on the way in with the table of the way back.
      CHECK(resultsFromZero(source, ours) == resultsFromZero(theirs, "none"));
      wrongInMlir +=
          onSource("check", source + upstreamScript, {"-p", "transform-interpreter"}).status == 1;
    }
  CHECK(compared >= 2);
  CHECK(wrongInMlir > 0);
}
