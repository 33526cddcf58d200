#include "core/engine/trace/Misses.h"

#include "core/engine/execute/Workload.h"
#include "core/engine/inside/Arithmetic.h"
#include "core/text/PipelineMarks.h"
#include "core/text/PipelineText.h"
#include "passes/common/Contraction.h"
#include "passes/common/Product.h"
#include "passes/common/VectorContraction.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Whether it sums products of two inputs that both change along the sum.
bool contracts(linalg::LinalgOp op) {
  SmallVector<unsigned> reductions;
  op.getReductionDims(reductions);
  auto isSummed = [&](OpOperand *input) {
    AffineMap map = op.getMatchingIndexingMap(input);
    return op.payloadUsesValueFromOperand(input) &&
           llvm::any_of(reductions, [&](unsigned loop) { return map.isFunctionOfDim(loop); });
  };
  return llvm::count_if(op.getDpsInputOperands(), isSummed) >= 2 &&
         arithmeticOf(op) == Arithmetic::MultiplyAdd;
}

/// The multiplies in one execution of `op`; absent where it is no contraction.
std::optional<double> productsOf(Operation *op) {
  if (auto vectors = dyn_cast<vector::ContractionOp>(op)) {
    VectorContraction contraction(vectors);
    // A product with ones is how rows are summed.
    if (matchPattern(contraction.rhs.value, m_One()))
      return std::nullopt;
    return contraction.isScalable() ? unknown : contraction.products();
  }
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || !contracts(structured))
    return std::nullopt;
  double products = 1;
  for (int64_t extent : structured.getStaticLoopRanges())
    products *= ShapedType::isDynamic(extent) ? unknown : extent;
  return products;
}

/// The contractions that stem from one place in the input.
struct Site {
  Operation *first = nullptr;
  double products = 0;
};
using Sites = llvm::MapVector<Location, Site>;

Sites sitesIn(ModuleOp module) {
  Sites sites;
  module.walk([&](Operation *op) {
    std::optional<double> products = productsOf(op);
    if (products.value_or(0) == 0)
      return;
    for (auto loop = op->getParentOfType<LoopLikeOpInterface>(); loop;
         loop = loop->getParentOfType<LoopLikeOpInterface>())
      *products *= tripCount(loop);
    Site &site = sites[op->getLoc()];
    site = {site.first ? site.first : op, site.products + *products};
  });
  return sites;
}

llvm::Error findObstacle(const MatrixUnit &unit, Operation *op) {
  auto checkTypes = [&](Type lhs, Type rhs, Type sum) {
    return unit.checkTypes ? unit.checkTypes(lhs, rhs, sum) : llvm::Error::success();
  };
  if (auto vectors = dyn_cast<vector::ContractionOp>(op)) {
    VectorContraction contraction(vectors);
    return checkTypes(contraction.lhs.element(), contraction.rhs.element(), contraction.sumElement);
  }
  auto structured = cast<linalg::LinalgOp>(op);
  llvm::Expected<Product> product = Product::of(structured);
  if (!product)
    return product.takeError();
  if (llvm::Error reason = checkTypes(getElementTypeOrSelf(product->factors[0].input->get()),
                                      getElementTypeOrSelf(product->factors[1].input->get()),
                                      getElementTypeOrSelf(structured.getDpsInits()[0])))
    return reason;
  for (const Product::Factor &factor : product->factors)
    if (factor.zeroPoint)
      if (llvm::Error reason = ZeroPoint::of(structured, factor.zeroPoint).takeError())
        return reason;
  if (slidesWindow(structured))
    return Convolution::of(structured).takeError();
  if (!resemblesContraction(structured))
    return llvm::Error::success();
  llvm::Expected<Contraction> contraction = Contraction::of(structured, Contraction::Storage::Any);
  if (!contraction)
    return contraction.takeError();
  if (contraction->m.empty() && contraction->n.empty())
    return makeError("it is a dot product, with neither rows nor columns to fill a tile");
  if (unit.checkTypes && (contraction->m.empty() || contraction->n.empty()))
    return makeError("it is a matrix times a vector, which would fill one row of a tile");
  return llvm::Error::success();
}

} // namespace

MissFinder::MissFinder(StringRef pipeline, ArrayRef<PassSpec> passes) {
  auto named = llvm::expectedToOptional(splitPipeline(pipeline)).value_or(std::vector<PassSpec>());
  for (const TargetHooks &target : allTargetHooks())
    for (const MatrixUnit &each : target.units)
      if (std::ranges::count(named, each.preset, &PassSpec::name) > 0)
        unit = &each;
  for (auto [index, pass] : llvm::enumerate(passes)) {
    if (pass.name == "tile-legalize")
      legalStep = index + 1;
    if (unit && pass.name == unit->fallback)
      fallbackStep = index + 1;
  }
}

std::vector<Diagnostic> MissFinder::missesIn(ModuleOp module, Replay &replay) const {
  if (unit->isPassedOver && unit->isPassedOver(module))
    return {};
  Sites left = sitesIn(module);
  std::optional<ModuleOp> legal =
      left.empty() ? std::nullopt : llvm::expectedToOptional(replay.viewAt(legalStep));
  if (!legal)
    return {};
  Sites all = sitesIn(*legal);
  double total = 0;
  for (const Site &site : llvm::make_second_range(all))
    total += site.products;

  struct Miss {
    double share;
    Location place;
    std::string message;
  };
  std::vector<Miss> misses;
  for (const auto &[place, leftOver] : left) {
    Site written = all.contains(place) ? all.lookup(place) : leftOver;
    // Padding adds products, and loops with open bounds hide them.
    double share = std::fmin(leftOver.products, written.products) / total;
    if (std::isnan(total) && all.size() == 1)
      share = 1;
    std::string reason = llvm::toString(findObstacle(*unit, written.first));
    if (reason.empty())
      reason = "`why` on its line lists the patterns that declined it";
    misses.push_back(
        {std::isfinite(share) ? std::min(share, 1.0) : -1, place,
         describeMiss(written.first->getName().getStringRef(), unit->name,
                      std::isfinite(share) ? std::optional(share) : std::nullopt, reason)});
  }
  std::ranges::stable_sort(misses, std::greater(), &Miss::share);
  DiagnosticCollector collector(&replay.context(), &replay.program().source);
  for (const Miss &miss : misses)
    emitWarning(miss.place, miss.message);
  return collector.diagnostics();
}

llvm::Expected<MissesRequest::Answer> findMisses(Replay &replay, const MissesRequest &request) {
  MissFinder finder(request.pipeline, replay.program().passes);
  if (finder.step() == 0 || request.step < finder.step())
    return MissesRequest::Answer();
  llvm::Expected<OwningOpRef<ModuleOp>> module = replay.copyAt(finder.step() - 1);
  if (!module)
    return module.takeError();
  return finder.missesIn(**module, replay);
}

} // namespace tilescope
