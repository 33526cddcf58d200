#include "core/engine/figures/Checklists.h"

#include "core/engine/figures/FigureReader.h"
#include "core/model/Error.h"
#include "core/model/Layout.h"
#include "core/model/figures/X86Figures.h"
#include "passes/x86/ContractToDot.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/X86Vector/Utils/X86VectorUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tilescope {
namespace {

/// A contraction as a matmul: each size is the product of the dimensions in that role.
struct Contraction {
  vector::ContractionOp op;
  VectorType lhs, rhs;
  /// Null for a scalar.
  VectorType acc;
  SmallVector<AffineMap> maps;
  int64_t m = 1, n = 1, k = 1, batch = 1, reductions = 0;
  /// Before any widening.
  Type element;
  /// How many elements share a 32-bit word.
  int64_t factor;

  explicit Contraction(vector::ContractionOp op)
      : op(op), lhs(op.getLhsType()), rhs(op.getRhsType()),
        acc(dyn_cast<VectorType>(op.getAccType())), maps(op.getIndexingMapsArray()),
        element(getElementTypeOrSelf(extension(0) ? extension(0)->getOperand(0) : op.getLhs())),
        factor(element.isInteger() ? 4 : 2) {
    SmallVector<int64_t> sizes;
    op.getIterationBounds(sizes);
    for (auto [dimension, size] : llvm::enumerate(sizes)) {
      auto in = [&](int operand) { return maps[operand].isFunctionOfDim(dimension); };
      (!in(2) ? k : !in(1) ? m : !in(0) ? n : batch) *= size;
      reductions += !in(2);
    }
  }

  Operation *extension(unsigned operand) const {
    Operation *source = op->getOperand(operand).getDefiningOp();
    return isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(source) ? source
                                                                                  : nullptr;
  }
  std::string shapes() const {
    return formatText("lhs is {0} and rhs is {1}", shapeText(lhs.getShape()),
                      shapeText(rhs.getShape()));
  }
};

void requirePlainSum(Checklist &list, vector::ContractionOp op) {
  list.require(op.getKind() == vector::CombiningKind::ADD,
               formatText("it combines by {0}", stringifyEnum(op.getKind())),
               "the instruction adds", "only a sum of products can use it");
  list.require(!op.isMasked(), op.isMasked() ? "it is masked" : "it has no mask",
               "the pattern makes invalid IR inside vector.mask",
               "pad or peel, so that no mask is needed");
}

void requireTypes(Checklist &list, const Contraction &c, bool takesF16) {
  Type lhs = c.lhs.getElementType(), rhs = c.rhs.getElementType();
  Type sum = getElementTypeOrSelf(c.op->getResult(0));
  bool isNarrow = c.element.isBF16() || c.element.isInteger(8) || (takesF16 && c.element.isF16());
  bool isUnsigned = isa_and_present<arith::ExtUIOp>(c.extension(0)) ||
                    isa_and_present<arith::ExtUIOp>(c.extension(1));
  std::string fix = "give both operands the same one of these types";
  if (isNarrow && isUnsigned)
    fix = formatText("the pattern ignores unsigned bytes, so use {0}",
                     takesF16 ? "tile-amx-unsigned" : "tile-contract-to-dot");
  else if (isNarrow && c.extension(0))
    fix = "fold the extensions into the contraction (apply_patterns.vector.fold_arith_extension)";
  list.require(isNarrow && lhs == c.element && rhs == lhs,
               formatText("lhs holds {0} and rhs holds {1}", lhs, rhs),
               takesF16 ? "a tile multiplies bf16, f16 or i8"
                        : "the instruction multiplies bf16 or i8",
               fix);
  const char *wanted = c.element.isInteger() ? "i32" : "f32";
  list.require(sum.isF32() || sum.isInteger(32), formatText("the accumulator holds {0}", sum),
               formatText("sums are kept in {0}", wanted),
               formatText("accumulate in {0}, and convert afterwards", wanted));
}

/// Returns whether the operands have a VNNI dimension at all.
bool requirePacking(Checklist &list, const Contraction &c) {
  bool packed = c.lhs.getRank() >= 3 && c.rhs.getRank() >= 3 && c.reductions >= 2;
  if (!list.require(
          packed,
          formatText("the operands are {0}VNNI-packed: {1}", packed ? "" : "not ", c.shapes()),
          formatText("it takes M x K/{0} x {0} and K/{0} x N x {0}", c.factor),
          formatText("pack K by {0} (tile-vnni-pack)", c.factor)))
    return false;
  int64_t group = c.lhs.getShape().back();
  list.require(
      group == c.factor && c.rhs.getShape().back() == c.factor,
      formatText("K is packed by {0}", group == c.factor ? c.rhs.getShape().back() : group),
      formatText("{0} packs by {1}, to fill 32 bits", c.element, c.factor),
      formatText("pack K by {0}", c.factor));
  return true;
}

void requireTileOrder(Checklist &list, const Contraction &c) {
  int64_t accRank = c.acc ? c.acc.getRank() : 0;
  bool hasUnit = llvm::is_contained(c.lhs.getShape(), 1) || llvm::is_contained(c.rhs.getShape(), 1);
  bool tooMany = c.lhs.getRank() > 3 || c.rhs.getRank() > 3 || accRank > 2;
  bool ranksFit = !tooMany && accRank == 2;
  list.require(ranksFit,
               formatText("lhs, rhs and the accumulator have {0}, {1} and {2} dimensions{3}",
                          c.lhs.getRank(), c.rhs.getRank(), accRank,
                          tooMany && hasUnit ? ", a unit dimension among them" : ""),
               "the pattern takes 3, 3 and 2",
               !tooMany  ? "keep M and N as dimensions, even of size 1"
               : hasUnit ? "fold unit dimensions on linalg, before vectorizing"
                         : "tile the outer dimensions by 1, and fold them on linalg");
  if (!ranksFit)
    return;
  auto [a, b, sum] =
      std::tuple(c.maps[0].getResults(), c.maps[1].getResults(), c.maps[2].getResults());
  list.require(c.maps[0].getNumDims() == 4 && a[0] == sum[0] && b[1] == sum[1] && a[1] == b[0] &&
                   a[2] == b[2],
               formatText("the operands run over ({0:$[, ]}), ({1:$[, ]}) and ({2:$[, ]})",
                          llvm::make_range(a.begin(), a.end()),
                          llvm::make_range(b.begin(), b.end()),
                          llvm::make_range(sum.begin(), sum.end())),
               "the order must be (m, k, v), (k, n, v) and (m, n)",
               "transpose while packing, as with rhs-transpose-inner-blocks=false");
}

/// The reads that make its operands, and the write that alone takes its result.
SmallVector<VectorTransferOpInterface> transfersAround(vector::ContractionOp op) {
  SmallVector<VectorTransferOpInterface> transfers;
  for (Value operand : op->getOperands())
    if (auto read = operand.getDefiningOp<vector::TransferReadOp>())
      transfers.push_back(read);
  if (op->hasOneUse())
    if (auto write = dyn_cast<vector::TransferWriteOp>(*op->user_begin()))
      transfers.push_back(write);
  return transfers;
}

Checklist amxChecklist(const Contraction &c) {
  Checklist list{"convert-vector-to-amx"};
  requirePlainSum(list, c.op);
  requireTypes(list, c, true);
  if (requirePacking(list, c))
    requireTileOrder(list, c);
  list.require(c.m <= 16, formatText("lhs has {0} rows", c.m), "a tile holds 16", "tile M by 16");
  list.require(c.k <= 16 * c.factor,
               formatText("lhs has K = {0}, or {1} bytes a row", c.k, c.k * 4 / c.factor),
               "a tile row holds 64", formatText("tile K by {0}", 16 * c.factor));
  list.require(c.n <= 16, formatText("rhs has {0} columns, or {1} bytes a row", c.n, c.n * 4),
               "a tile row holds 64", "tile N by 16");
  SmallVector<VectorTransferOpInterface> transfers = transfersAround(c.op);
  size_t onTensors =
      llvm::count_if(transfers, [](auto t) { return isa<TensorType>(t.getShapedType()); });
  size_t masked = llvm::count_if(transfers, [](auto t) { return bool(t.getMask()); });
  if (!transfers.empty())
    list.require(!onTensors,
                 formatText("{0} of its {1} transfers are on tensors", onTensors, transfers.size()),
                 "the pattern crashes on a tensor", "bufferize first");
  if (masked)
    list.require(false,
                 formatText("{0} of its {1} transfers have a mask", masked, transfers.size()),
                 "the pattern drops such a mask", "run tile-amx-fit first");
  return list;
}

Checklist stockDotChecklist(const Contraction &c) {
  Checklist list{"vector_contract_to_packed_type_dot_product"};
  requirePlainSum(list, c.op);
  requireTypes(list, c, false);
  if (requirePacking(list, c) && c.lhs.getShape().back() == c.factor) {
    bool ordered = x86vector::isInVnniLayout(c.op, c.maps, c.factor);
    list.require(ordered,
                 formatText("the inner dimensions are {0}in VNNI order", ordered ? "" : "not "),
                 "lhs must end in (k, v) and rhs in (k, n, v)",
                 "transpose while packing, as with rhs-transpose-inner-blocks=false");
  }
  list.require(c.k == c.factor, formatText("it sums over K = {0}", c.k),
               formatText("one instruction sums {0}", c.factor),
               formatText("tile K by {0}", c.factor));
  list.require(std::min(c.m, c.n) == 1 && c.batch == 1,
               formatText("M is {0} and N is {1}{2}", c.m, c.n,
                          c.batch == 1 ? "" : formatText(", in a batch of {0}", c.batch)),
               "one operand must be a single 32-bit word, to broadcast",
               c.batch == 1 ? "tile M by 1" : "tile M and the batch by 1");
  int64_t lanes = c.n > 1 ? c.n : c.m, most = c.element.isInteger() ? 8 : 16;
  list.require(lanes >= 4 && lanes <= most && llvm::isPowerOf2_64(lanes),
               formatText("the accumulator has {0} lanes", lanes),
               most == 8 ? "vpdpbssd has 4 or 8" : "vdpbf16ps has 4, 8 or 16",
               formatText("{0} {1} {2}", lanes > most ? "tile" : "pad", c.n > 1 ? "N" : "M",
                          lanes > most ? formatText("by {0}", most)
                                       : formatText("to {0}", std::max<uint64_t>(
                                                                  4, llvm::PowerOf2Ceil(lanes)))));
  return list;
}

const PassSpec *findPass(const Program &program, StringRef name) {
  auto found = std::ranges::find(program.passes, name, &PassSpec::name);
  return found == program.passes.end() ? nullptr : &*found;
}

StringRef targetOf(const PassSpec *pass, const Program &program) {
  StringRef named = pass ? StringRef(pass->options).split("target=").second.split(' ').first : "";
  return named.empty() ? program.target.cpu : named;
}

void readOp(Operation *op, FigureSink &sink) {
  auto contraction = dyn_cast<vector::ContractionOp>(op);
  if (!contraction)
    return;
  Contraction c(contraction);
  if (c.lhs.isScalable() || c.rhs.isScalable() || !c.element.isIntOrFloat() ||
      c.element.getIntOrFloatBitWidth() > 16)
    return;
  ChecklistFigure figure{formatText("{0}, {1} into {2}", c.lhs, c.rhs, contraction.getAccType()),
                         {amxChecklist(c), stockDotChecklist(c)}};
  const PassSpec *amx = findPass(sink.program, "convert-vector-to-amx");
  const PassSpec *ours = findPass(sink.program, "tile-contract-to-dot");
  if (auto cpu = expectedToOptional(CpuTarget::named(targetOf(ours, sink.program))))
    figure.checklists.push_back(dotChecklist(contraction, *cpu));
  // Patterns that a transform script applies are not in the pipeline, so the shape has to tell.
  size_t tried = amx ? 0 : ours ? figure.checklists.size() - 1 : std::min(c.m, c.n) == 1;
  std::swap(figure.checklists[0], figure.checklists[tried]);
  bool declined =
      amx && !findPass(sink.program, "tile-amx-fit") && figure.checklists[0].firstUnmet();
  sink.add(figure, "Checklist", declined ? Interest::Problem : Interest::Normal);
}

Registered<FigureReader> reader({.ofOp = readOp});

} // namespace

std::optional<Checklist> checklistOf(Operation *op, StringRef pattern) {
  auto contraction = dyn_cast<vector::ContractionOp>(op);
  if (contraction && pattern.ends_with("ContractionToAMX"))
    return amxChecklist(Contraction(contraction));
  if (contraction && pattern.ends_with("VectorContractToPackedTypeDotProduct"))
    return stockDotChecklist(Contraction(contraction));
  return std::nullopt;
}

} // namespace tilescope
