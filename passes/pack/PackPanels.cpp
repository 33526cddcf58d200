#include "passes/common/TilePass.h"
#include "passes/pack/KernelShape.h"
#include "passes/pack/PackView.h"
#include "passes/pack/Packing.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope {
namespace {

struct PackPanels : TargetPass<PackPanels> {
  static constexpr llvm::StringLiteral argument = "tile-pack-panels";
  static constexpr llvm::StringLiteral description =
      "Packs B into column panels as wide as the register tile, and leaves A as it is. The kernel "
      "then reads B in one straight line, and nothing else has to be copied.";

  Option<unsigned> width{*this, "width",
                         llvm::cl::desc("The columns of a panel; 0 picks them for each matmul")};

  llvm::Error applyFor(const Machine &cpu) {
    return rewriteMatmuls(getOperation(), "PackColumnPanels", [&](auto &matmul, auto &rewriter) {
      return pack(matmul, rewriter, cpu);
    });
  }

  llvm::Error pack(const Matmul &matmul, PatternRewriter &rewriter, const Machine &cpu) const {
    if (llvm::Error reason = declineAlongK(matmul))
      return reason;
    unsigned n = matmul.n.back();
    int64_t columns = matmul.extent(n), lanes = lanesOf(matmul, cpu);
    bool blocked = matmul.k.size() > 1 && matmul.loopsOf(matmul.rhs).back() == n;
    if ((blocked || matmul.inVnniLayout()) && ShapedType::isStatic(columns) && columns % lanes == 0)
      return makeError("rhs is packed already, in rows of {0}", columns);
    SmallVector<Split> splits = {
        {n, rewriter.getIndexAttr(width ? int64_t(width) : panelWidth(matmul, cpu))}};
    if (matmul.endsInVnniGroup())
      splits.push_back({matmul.k.back(), matmul.extent(rewriter, matmul.k.back())});
    packContraction(rewriter, matmul, splits, {}, {matmul.k});
    return llvm::Error::success();
  }
};

/// The packed bytes of a constant. `padding` is one element.
std::vector<char> packedBytes(const PackView &view, DenseElementsAttr plain,
                              ArrayRef<char> padding) {
  ArrayRef<int64_t> shape = plain.getType().getShape();
  SmallVector<int64_t> strides = computeStrides(shape), at(shape.size());
  ArrayRef<char> source = plain.getRawData();
  size_t bytes = padding.size();
  std::vector<char> packed;
  auto visit = [&](auto &self, ArrayRef<PackView::Axis> axes, int64_t offset, bool inside) -> void {
    if (axes.empty()) {
      const char *from = inside ? &source[plain.isSplat() ? 0 : offset * bytes] : padding.data();
      packed.insert(packed.end(), from, from + bytes);
      if (inside && view.flip)
        packed.back() ^= char(view.flip.getInt());
      return;
    }
    auto [dim, stride, size] = axes.front();
    for (int64_t index = 0; index < size; ++index, at[dim] += stride)
      self(self, axes.drop_front(), offset + index * stride * strides[dim],
           inside && at[dim] < shape[dim]);
    at[dim] -= size * stride;
  };
  visit(visit, view.axes, 0, true);
  return packed;
}

DenseElementsAttr extended(DenseElementsAttr narrow, const Extension &extension) {
  Type element = extension.element;
  if (auto wide = dyn_cast<FloatType>(element))
    return narrow.mapValues(element, [&](APFloat value) {
      bool inexact = false;
      value.convert(wide.getFloatSemantics(), APFloat::rmNearestTiesToEven, &inexact);
      return value.bitcastToAPInt();
    });
  unsigned bits = element.getIntOrFloatBitWidth();
  return narrow.mapValues(element, [&](const APInt &value) {
    return extension.isUnsigned ? value.zext(bits) : value.sext(bits);
  });
}

llvm::Error foldConstantPack(linalg::PackOp pack, PatternRewriter &rewriter) {
  std::optional<PackView> view = PackView::of(pack);
  DenseElementsAttr plain;
  if (!view || !matchPattern(view->plain, m_Constant(&plain)))
    return makeError("its source is not a dense constant");
  auto type = cast<RankedTensorType>(pack.getDest().getType());
  if (!type.hasStaticShape() || !fillsVectors(type.getElementType()))
    return makeError("{0} is not a static tensor of whole bytes", type);
  Attribute padding = rewriter.getZeroAttr(plain.getElementType());
  if (view->padding && !view->extension && !matchPattern(view->padding, m_Constant(&padding)))
    return makeError("its padding is not a constant");
  type = type.clone(plain.getElementType());
  DenseElementsAttr packed;
  if (plain.isSplat() && !view->flip &&
      (view->overhanging.none() || plain.getSplatValue<Attribute>() == padding)) {
    packed = plain.resizeSplat(type);
  } else {
    auto one = DenseElementsAttr::get(type.clone({1}), padding);
    packed = DenseElementsAttr::getFromRawBuffer(type, packedBytes(*view, plain, one.getRawData()));
  }
  if (view->extension)
    packed = extended(packed, *view->extension);
  replaceAndPrune(rewriter, pack,
                  arith::ConstantOp::create(rewriter, pack.getLoc(), packed).getResult());
  return llvm::Error::success();
}

llvm::Error foldConstantPacks(Operation *root) {
  // A packed destination is left to tiling, which reads and writes it where it lies.
  auto isInput = [](linalg::PackOp pack) {
    return llvm::none_of(pack->getUses(), [](OpOperand &use) {
      auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
      return user && user.isDpsInit(&use);
    });
  };
  return Rewrites(root)
      .add<linalg::PackOp>("FoldConstantPack", foldConstantPack, isInput)
      .apply(Rewrites::Order::UsersFirst);
}

PlainPass foldConstantPacksPass("tile-fold-constant-packs",
                                "Packs constant tensors now, at compile time. Weights then cost "
                                "nothing to pack when the program runs.",
                                foldConstantPacks);

PassRegistration<PackPanels> packPanels;

} // namespace
} // namespace tilescope
