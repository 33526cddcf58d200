#include "test/tools/BuriedFaults.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

namespace tilescope::test {
namespace {

std::string product(const char *body) {
  return std::string(R"(
  %OUT = linalg.generic {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%IN, %w : !x, !w) outs(%bias : !x) {
  ^bb0(%l: f32, %r: f32, %sum: f32):)") +
         body + R"(
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> !x)";
}

std::string elementwise(const char *body) {
  return std::string(R"(
  %OUT = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%IN : !x) outs(%bias : !x) {
  ^bb0(%e: f32, %unused: f32):)") +
         body + R"(
    linalg.yield %made : f32
  } -> !x)";
}

/// A loop over `%state`, beside a layer that changes nothing.
std::string loop(int trips, const char *body) {
  return formatText(R"(
  affine.for %i = 0 to {0} {{
    %old = affine.load %state[%i] : memref<16xf32>{1}
  }
  %OUT = linalg.copy ins(%IN : !x) outs(%bias : !x) -> !x)",
                    trips, body);
}

const char *const scaleState = R"(
    %new = arith.addf %old, %scale : f32
    affine.store %new, %state[%i] : memref<16xf32>)";

const std::vector<std::string> soundLayers{
    R"(
  %empty$ = tensor.empty() : !x
  %zeros$ = linalg.fill ins(%zero : f32) outs(%empty$ : !x) -> !x
  %product$ = linalg.matmul ins(%IN, %w : !x, !w) outs(%zeros$ : !x) -> !x
  %OUT = linalg.tanh ins(%product$ : !x) outs(%empty$ : !x) -> !x)",
    R"(
  %OUT = linalg.add ins(%IN, %bias : !x, !x) outs(%bias : !x) -> !x)",
    R"(
  %rows$ = linalg.broadcast ins(%row : !v) outs(%bias : !x) dimensions = [0]
  %OUT = linalg.sub ins(%IN, %rows$ : !x, !x) outs(%bias : !x) -> !x)",
    elementwise(R"(
    %leak = arith.mulf %e, %half : f32
    %made = arith.maximumf %e, %leak : f32)"),
    loop(16, scaleState),
    R"(
  %OUT = func.call @negate(%IN) : (!x) -> !x)"};

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

} // namespace

const std::vector<StockFault> &stockFaults() {
  static const std::vector<StockFault> faults{
      {"a broadcast operand", "cse,linalg-block-pack-matmul{block-factors=4,4,4}", "crash",
       "linalg.matmul", R"(
  %OUT = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, #b, #c]
      ins(%row, %w : !v, !w) outs(%IN : !x) -> !x)"},
      {"a scalar input", "cse,linalg-specialize-generic-ops", "crash", "linalg.generic", R"(
  %OUT = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> ()>, #same],
                         iterator_types = ["parallel", "parallel"]} ins(%row, %scale : !v, f32) outs(%IN : !x) {
  ^bb0(%l: f32, %r: f32, %unused: f32):
    %made = arith.addf %l, %r : f32
    linalg.yield %made : f32
  } -> !x)"},
      {"a branch in an affine loop", "cse,convert-scf-to-cf", "invalid", "scf.if", loop(16, R"(
    %low = arith.cmpf olt, %old, %scale : f32
    scf.if %low {
      memref.store %scale, %state[%i] : memref<16xf32>
    })")},
      {"a loop that yields another tensor", "one-shot-bufferize,cse", "failure", "scf.for", R"(
  %OUT = scf.for %k = %key to %key step %one iter_args(%carried = %IN) -> !x {
    %fresh = tensor.empty() : !x
    %made = linalg.exp ins(%carried : !x) outs(%fresh : !x) -> !x
    scf.yield %made : !x
  })"},
      {"a negated product", "linalg-generalize-named-ops,linalg-specialize-generic-ops", "wrong",
       "arith.negf", product(R"(
    %p = arith.mulf %l, %r : f32
    %term = arith.negf %p : f32)")},
      {"padding that counts", "linalg-block-pack-matmul{block-factors=4,4,4},cse", "wrong",
       "math.cos", product(R"(
    %cl = math.cos %l : f32
    %cr = math.cos %r : f32
    %term = arith.mulf %cl, %cr : f32)")},
      {"the tail of a loop", "func.func(affine-super-vectorize{virtual-vector-size=4})", "wrong",
       "affine.for", loop(14, scaleState)},
      {"a wide case", "cse,convert-scf-to-cf", "wrong", "scf.index_switch", R"(
  %OUT = scf.index_switch %key -> !x
  case 4294967298 {
    scf.yield %bias : !x
  }
  default {
    scf.yield %IN : !x
  })"}};
  return faults;
}

std::string buriedInModel(const StockFault &fault, int layers, uint64_t seed) {
  std::mt19937_64 random(seed);
  uint64_t rows = 5 + random() % 9, columns = 4 * (1 + random() % 3) + 1 + random() % 3;
  std::string text = formatText(R"(!x = tensor<{0}x{1}xf32>
!w = tensor<{1}x{1}xf32>
!v = tensor<{1}xf32>
#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#c = affine_map<(m, n, k) -> (m, n)>
#same = affine_map<(i, j) -> (i, j)>
func.func private @negate(%x: !x) -> !x {{
  %y = arith.negf %x : !x
  return %y : !x
}
func.func @model(%x0: !x, %w: !w, %bias: !x, %row: !v, %scale: f32, %key: index, %state: memref<16xf32>) -> !x {{
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1 : index)",
                                rows, columns);
  auto faulty = static_cast<int>(random() % (layers + 1));
  for (int index = 0; index <= layers; ++index) {
    std::string layer = index == faulty ? fault.layer : soundLayers[random() % soundLayers.size()];
    layer = replaced(layer, "%IN", formatText("%x{0}", index));
    layer = replaced(layer, "%OUT", formatText("%x{0}", index + 1));
    text += replaced(layer, "$", std::to_string(index));
  }
  return text + formatText("\n  return %x{0} : !x\n}\n", layers + 1);
}

} // namespace tilescope::test
