// MLIR's patterns for AMX and for packed dot products stop at the first thing that they miss, and
// name no numbers. These lists hold all that they need, with what the op has instead.
#include "core/engine/targets/x86/Parts.h"
#include "core/model/figures/KernelFigures.h"
#include "core/text/PipelineText.h"
#include "passes/common/VectorContraction.h"
#include "passes/x86/ContractToDot.h"

#include "mlir/Dialect/X86Vector/Utils/X86VectorUtils.h"

using namespace mlir;

namespace tilescope {
namespace {

/// How many inputs share a word in the instructions, which take bytes or 16-bit floats.
int64_t groupOf(const VectorContraction &c) { return c.lhs.element().isInteger() ? 4 : 2; }

void requirePlainSum(Checklist &list, const VectorContraction &c) {
  list.require(c.adds(), formatText("it combines by {0}", stringifyEnum(c.op.getKind())),
               "the instruction adds", "only a sum of products can use it");
  list.require(!c.op.isMasked(), c.op.isMasked() ? "it is masked" : "it has no mask",
               "the pattern makes invalid IR inside vector.mask",
               "pad or peel, so that no mask is needed");
}

void requireTypes(Checklist &list, const VectorContraction &c, bool takesF16) {
  Type lhs = c.op.getLhsType().getElementType(), rhs = c.op.getRhsType().getElementType();
  Type narrow = c.lhs.element(), sum = c.sumElement;
  bool isNarrow = narrow.isBF16() || narrow.isInteger(8) || (takesF16 && narrow.isF16());
  std::string fix = "give both operands the same one of these types";
  if (isNarrow && c.hasUnsignedInput())
    fix = formatText("the pattern ignores unsigned bytes, so use {0}",
                     takesF16 ? "tile-amx-unsigned" : "tile-contract-to-dot");
  else if (isNarrow && c.lhs.extension)
    fix = "fold the extensions into the contraction (apply_patterns.vector.fold_arith_extension)";
  list.require(isNarrow && lhs == narrow && rhs == lhs,
               formatText("lhs holds {0} and rhs holds {1}", lhs, rhs),
               takesF16 ? "a tile multiplies bf16, f16 or i8"
                        : "the instruction multiplies bf16 or i8",
               fix);
  const char *wanted = narrow.isInteger() ? "i32" : "f32";
  list.require(sum.isF32() || sum.isInteger(32), formatText("the accumulator holds {0}", sum),
               formatText("sums are kept in {0}", wanted),
               formatText("accumulate in {0}, and convert afterwards", wanted));
}

/// Returns whether the operands have a VNNI dimension at all.
bool requirePacking(Checklist &list, const VectorContraction &c) {
  ArrayRef<int64_t> lhs = c.lhs.shape(), rhs = c.rhs.shape();
  int64_t factor = groupOf(c);
  bool packed = lhs.size() >= 3 && rhs.size() >= 3 && c.k.size() >= 2;
  if (!list.require(packed,
                    formatText("the operands are {0}VNNI-packed: lhs is {1} and rhs is {2}",
                               packed ? "" : "not ", shapeText(lhs), shapeText(rhs)),
                    formatText("it takes M x K/{0} x {0} and K/{0} x N x {0}", factor),
                    formatText("pack K by {0} (tile-vnni-pack)", factor)))
    return false;
  int64_t group = lhs.back() == factor ? rhs.back() : lhs.back();
  list.require(group == factor, formatText("K is packed by {0}", group),
               formatText("{0} packs by {1}, to fill 32 bits", c.lhs.element(), factor),
               formatText("pack K by {0}", factor));
  return true;
}

void requireTileOrder(Checklist &list, const VectorContraction &c) {
  SmallVector<unsigned> a = loopsIn(c.lhs.map), b = loopsIn(c.rhs.map), sum = loopsIn(c.sumMap);
  bool tooMany = a.size() > 3 || b.size() > 3 || sum.size() > 2;
  bool extraUnit = tooMany && llvm::is_contained(c.sizes, 1);
  const char *fold = extraUnit ? "fold unit dimensions on linalg, before vectorizing"
                               : "tile the outer dimensions by 1, and fold them on linalg";
  if (!list.require(!tooMany && sum.size() == 2,
                    formatText("lhs, rhs and the accumulator have {0}, {1} and {2} dimensions{3}",
                               a.size(), b.size(), sum.size(),
                               extraUnit ? ", a unit dimension among them" : ""),
                    "the pattern takes 3, 3 and 2",
                    tooMany ? fold : "keep M and N as dimensions, even of size 1"))
    return;
  bool ordered =
      c.sizes.size() == 4 && a[0] == sum[0] && b[1] == sum[1] && a[1] == b[0] && a[2] == b[2];
  list.require(ordered,
               formatText("the operands run over ({0}), ({1}) and ({2})",
                          llvm::iterator_range(c.lhs.map.getResults()),
                          llvm::iterator_range(c.rhs.map.getResults()),
                          llvm::iterator_range(c.sumMap.getResults())),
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

Checklist amxChecklist(const VectorContraction &c) {
  Checklist list{"convert-vector-to-amx"};
  int64_t m = c.extent(c.m), n = c.extent(c.n), k = c.extent(c.k), factor = groupOf(c);
  requirePlainSum(list, c);
  requireTypes(list, c, true);
  if (requirePacking(list, c))
    requireTileOrder(list, c);
  list.require(m <= 16, formatText("lhs has {0} rows", m), "a tile holds 16", "tile M by 16");
  list.require(k <= 16 * factor,
               formatText("lhs has K = {0}, or {1} bytes a row", k, k * 4 / factor),
               "a tile row holds 64", formatText("tile K by {0}", 16 * factor));
  list.require(n <= 16, formatText("rhs has {0} columns, or {1} bytes a row", n, n * 4),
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

Checklist stockDotChecklist(const VectorContraction &c) {
  Checklist list{"vector_contract_to_packed_type_dot_product"};
  int64_t m = c.extent(c.m), n = c.extent(c.n), k = c.extent(c.k), factor = groupOf(c);
  int64_t batch = c.extent(c.batch);
  requirePlainSum(list, c);
  requireTypes(list, c, false);
  if (requirePacking(list, c) && c.lhs.shape().back() == factor) {
    bool ordered = x86vector::isInVnniLayout(c.op, c.op.getIndexingMapsArray(), factor);
    list.require(ordered,
                 formatText("the inner dimensions are {0}in VNNI order", ordered ? "" : "not "),
                 "lhs must end in (k, v) and rhs in (k, n, v)",
                 "transpose while packing, as with rhs-transpose-inner-blocks=false");
  }
  list.require(k == factor, formatText("it sums over K = {0}", k),
               formatText("one instruction sums {0}", factor), formatText("tile K by {0}", factor));
  list.require(std::min(m, n) == 1 && batch == 1,
               formatText("M is {0} and N is {1}{2}", m, n,
                          batch == 1 ? "" : formatText(", in a batch of {0}", batch)),
               "one operand must be a single 32-bit word, to broadcast",
               batch == 1 ? "tile M by 1" : "tile M and the batch by 1");
  int64_t lanes = n > 1 ? n : m;
  int64_t most = c.lhs.element().isInteger() ? 8 : 16;
  const char *along = n > 1 ? "N" : "M";
  uint64_t padded = std::max<uint64_t>(4, llvm::PowerOf2Ceil(lanes));
  list.require(lanes >= 4 && lanes <= most && llvm::isPowerOf2_64(lanes),
               formatText("the accumulator has {0} lanes", lanes),
               most == 8 ? "vpdpbssd has 4 or 8" : "vdpbf16ps has 4, 8 or 16",
               lanes > most ? formatText("tile {0} by {1}", along, most)
                            : formatText("pad {0} to {1}", along, padded));
  return list;
}

bool hasPass(const Program &program, StringRef name) {
  return std::ranges::count(program.passes, name, &PassSpec::name) > 0;
}

/// The CPU that the program's `tile-contract-to-dot` compiles for, or would if it had one.
std::optional<Machine> dotTargetOf(const Program &program) {
  std::string name = program.target.cpu;
  auto pass = std::ranges::find(program.passes, "tile-contract-to-dot", &PassSpec::name);
  if (pass != program.passes.end())
    for (const auto &[option, value] : splitOptions(pass->options))
      if (option == "target")
        name = value;
  return llvm::expectedToOptional(Machine::named(name));
}

void readOp(Operation *op, FigureSink &sink) {
  auto contraction = dyn_cast<vector::ContractionOp>(op);
  if (!contraction)
    return;
  VectorContraction c(contraction);
  if (c.isScalable() || !c.lhs.element().isIntOrFloat() ||
      c.lhs.element().getIntOrFloatBitWidth() > 16)
    return;
  ChecklistFigure figure{
      formatText("{0}, {1} into {2}", c.op.getLhsType(), c.op.getRhsType(), c.op.getAccType()),
      {amxChecklist(c), stockDotChecklist(c)}};
  if (std::optional<Machine> cpu = dotTargetOf(sink.program))
    figure.checklists.push_back(dotChecklist(contraction, *cpu));
  // The list that the pipeline tries comes first. Patterns that a transform script applies are not
  // in the pipeline, so there the shape has to tell.
  bool toAmx = hasPass(sink.program, "convert-vector-to-amx");
  if (!toAmx && hasPass(sink.program, "tile-contract-to-dot"))
    std::swap(figure.checklists[0], figure.checklists.back());
  else if (!toAmx && std::min(c.extent(c.m), c.extent(c.n)) == 1)
    std::swap(figure.checklists[0], figure.checklists[1]);
  bool declined =
      toAmx && !hasPass(sink.program, "tile-amx-fit") && figure.checklists[0].firstUnmet();
  sink.add(figure, "Checklist", declined ? Interest::Problem : Interest::Normal);
}

} // namespace

FigureReader checklistReader() { return {.ofOp = readOp}; }

Holder x86HolderFor(const Program &program) {
  if (llvm::any_of(program.passes,
                   [](const PassSpec &pass) { return StringRef(pass.name).contains("amx"); }))
    return Holder::AmxTile;
  if (!hasPass(program, "tile-contract-to-dot"))
    return Holder::None;
  std::optional<Machine> cpu = dotTargetOf(program);
  return cpu && cpu->vectorBits == 512 ? Holder::Zmm : Holder::Ymm;
}

std::optional<Checklist> x86ChecklistOf(Operation *op, StringRef pattern) {
  auto contraction = dyn_cast<vector::ContractionOp>(op);
  if (contraction && pattern.ends_with("ContractionToAMX"))
    return amxChecklist(VectorContraction(contraction));
  if (contraction && pattern.ends_with("VectorContractToPackedTypeDotProduct"))
    return stockDotChecklist(VectorContraction(contraction));
  return std::nullopt;
}

} // namespace tilescope
