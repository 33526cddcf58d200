// A sum in any order stays within its margin, and the margin is not much wider than that needs.
#include "test/engine/reference/Harness.h"
#include "test/support/Test.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

constexpr int64_t rows = 12;

/// Rounds as LLVM's floats do, which the reference's own arithmetic does not use.
struct Summer {
  const llvm::fltSemantics &format;
  std::mt19937_64 &random;

  llvm::APFloat numberAt(const Tensor &tensor, int64_t offset) const {
    return {format, llvm::APInt(llvm::APFloat::getSizeInBits(format), tensor.bitsAt(offset))};
  }

  /// The products in a shuffled order, in `lanes` partial sums that are added at the end.
  double dot(const Tensor &matrix, int64_t row, const Tensor &vector, size_t lanes,
             bool fused) const {
    std::vector<int64_t> order(vector.size());
    std::iota(order.begin(), order.end(), 0);
    llvm::shuffle(order.begin(), order.end(), random);
    std::vector<llvm::APFloat> sums(lanes, llvm::APFloat::getZero(format));
    for (auto [position, term] : llvm::enumerate(order)) {
      llvm::APFloat a = numberAt(matrix, row * vector.size() + term), b = numberAt(vector, term);
      llvm::APFloat &sum = sums[position % lanes];
      if (fused)
        a.fusedMultiplyAdd(b, sum, llvm::APFloat::rmNearestTiesToEven);
      sum = fused ? a : sum + a * b;
    }
    return std::accumulate(sums.begin() + 1, sums.end(), sums.front()).convertToDouble();
  }
};

Tensor draw(ElementType type, std::vector<int64_t> shape, llvm::StringRef kind,
            std::mt19937_64 &random) {
  Tensor tensor = Tensor::zeros(type, std::move(shape));
  auto fraction = [&] { return static_cast<double>(random() % 1'000'003) / 1'000'003; };
  for (int64_t offset = 0; offset < tensor.size(); ++offset) {
    double value = kind == "positive" ? fraction() : 2 * fraction() - 1;
    if (kind == "uneven")
      value *= std::exp2(8 * fraction() - 5);
    tensor.set(offset, kind == "whole" ? std::round(8 * value) : value);
  }
  return tensor;
}

mlir::OwningOpRef<mlir::ModuleOp> matrixTimesVector(ElementType type, int64_t length) {
  return parse(formatText(R"(
    !a = tensor<{2}x{1}x{0}> !b = tensor<{1}x{0}> !c = tensor<{2}x{0}>
    func.func @f(%a: !a, %b: !b) -> !c {{
      %zero = arith.constant dense<0.0> : !c
      %r = linalg.matvec ins(%a, %b : !a, !b) outs(%zero : !c) -> !c
      return %r : !c
    })",
                          typeName(type), length, rows));
}

} // namespace

TEST_CASE("reference: sums in other orders stay within the margin") {
  ElementType type = GENERATE(ElementType::F32, ElementType::F16, ElementType::BF16);
  int64_t length = GENERATE(2, 7, 64, 500);
  std::string kind = GENERATE("signed", "positive", "uneven", "whole");
  std::mt19937_64 random(length);
  std::vector<Tensor> inputs{draw(type, {rows, length}, kind, random),
                             draw(type, {length}, kind, random)};
  mlir::OwningOpRef<mlir::ModuleOp> module = matrixTimesVector(type, length);
  Signature signature = signatureOf(*module, "f");
  NamedTensor rounded = interpret(*module, signature, inputs, {.margins = true}).outputs.at(0);
  Tensor exact = interpret(*module, signature, inputs, {.arithmetic = reference::Arithmetic::Exact})
                     .outputs.at(0)
                     .tensor;

  Summer summer{floatSemantics(type), random};
  double largestShare = 0, largestMargin = 0;
  for (int64_t row = 0; row < rows; ++row) {
    double own = rounded.tensor.at(row),
           allowed = rounded.margins[row] + std::abs(own - exact.at(row));
    largestMargin = std::max(largestMargin, allowed);
    for (size_t lanes : {1, 1, 4, 16})
      for (bool fused : {false, true})
        if (double distance = std::abs(summer.dot(inputs[0], row, inputs[1], lanes, fused) - own))
          largestShare = std::max(largestShare, distance / allowed);
  }
  INFO(typeName(type).str() << ", " << length << " " << kind << " terms");
  CHECK(
      llvm::all_of(rounded.certainties, [](Certainty each) { return each < Certainty::Unstable; }));
  CHECK(largestShare <= 1);
  if (kind != "whole" && length > 2)
    CHECK(largestShare > 1.0 / 16);
  if (kind == "whole" && type == ElementType::F32)
    CHECK(largestMargin == 0);
}

TEST_CASE("reference: a sum of f32 terms that were cut to f16 is outside the margin") {
  int64_t length = GENERATE(2, 64, 500);
  std::mt19937_64 random(length);
  std::vector<Tensor> inputs{draw(ElementType::F32, {rows, length}, "signed", random),
                             draw(ElementType::F32, {length}, "signed", random)};
  mlir::OwningOpRef<mlir::ModuleOp> module = matrixTimesVector(ElementType::F32, length);
  Signature signature = signatureOf(*module, "f");
  NamedTensor whole = interpret(*module, signature, inputs, {.margins = true}).outputs.at(0);
  inputs[0] = inputs[0].convertedTo(ElementType::F16).convertedTo(ElementType::F32);
  Tensor cut = interpret(*module, signature, inputs).outputs.at(0).tensor;
  int outside = 0;
  for (int64_t row = 0; row < rows; ++row)
    outside += std::abs(cut.at(row) - whole.tensor.at(row)) > 2 * whole.margins[row];
  CHECK(outside > rows * 3 / 4);
}

TEST_CASE("reference: whole numbers that cancel may still absorb a small term") {
  float small = GENERATE(4e-38F, 1e-9F, 0.001F);
  std::vector<Tensor> inputs{Tensor::zeros(ElementType::F32, {rows, 3}),
                             Tensor::zeros(ElementType::F32, {3})};
  for (auto [offset, term] : llvm::enumerate(std::array{8.0F, -8.0F, small})) {
    inputs[0].set(offset, term);
    inputs[1].set(offset, 1);
  }
  mlir::OwningOpRef<mlir::ModuleOp> module = matrixTimesVector(ElementType::F32, 3);
  NamedTensor sum =
      interpret(*module, signatureOf(*module, "f"), inputs, {.margins = true}).outputs.at(0);
  CHECK(std::abs((8 + small) - 8 - sum.tensor.at(0)) <= sum.margins[0]);
  CHECK(sum.margins[0] < 1e-5F);
}
