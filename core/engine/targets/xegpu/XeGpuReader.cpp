// Finds the figures of XeGPU and XeVM: layouts, `dpas` and conflicts.
#include "core/base/Error.h"
#include "core/engine/figures/Figures.h"
#include "core/engine/targets/xegpu/Chain.h"
#include "core/engine/targets/xegpu/Conflicts.h"
#include "core/engine/targets/xegpu/Parts.h"
#include "core/model/figures/XeGpuFigures.h"

#include "mlir/Dialect/LLVMIR/XeVMDialect.h"

using namespace mlir;

namespace tilescope {
namespace {

using xe::Kind;
using xe::Tiling;

llvm::Expected<XeLayout> makeLayout(const Tiling &tiling, xe::Extents shape, MLIRContext *context) {
  llvm::Expected<Layout> layout = xe::toLayout(tiling, shape);
  if (!layout)
    return layout.takeError();
  xe::Dims block = tiling.blockShape(shape), tile = tiling.tileShape(shape);
  return XeLayout{attributeText(tiling, context), std::move(*layout), xe::Extents(block).vec(),
                  xe::Extents(tile).vec()};
}

void addLayout(FigureSink &sink, const Tiling &tiling, xe::Extents shape, MLIRContext *context,
               std::string title, std::string origin, Interest interest = Interest::Normal) {
  if (llvm::Expected<XeLayout> layout = makeLayout(tiling, shape, context))
    sink.add(XeLayoutFigure{std::move(*layout), std::move(origin)}, std::move(title), interest);
  else
    sink.refuse("the layout does not fit: " + llvm::toString(layout.takeError()));
}

/// What is known of a module's layouts, worked out when it is first asked for.
class Analysis {
public:
  explicit Analysis(ModuleOp module) : module(module) {}

  /// One for each kind that bears on the function around `op`; none at lane level.
  const std::vector<xe::Propagation> &propagationsAround(Operation *op) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (!function)
      function = op->getParentOfType<FunctionOpInterface>();
    auto [entry, fresh] = propagations.try_emplace(function.getOperation());
    if (fresh && function)
      for (Kind kind : {Kind::Subgroup, Kind::Inst, Kind::Lane})
        if (kind == Kind::Subgroup ? xe::levelOf(function) == xe::Level::Workgroup
                                   : xe::needsLayouts(function, kind))
          if (auto found =
                  llvm::expectedToOptional(xe::propagate(function, kind, {.keepWritten = true})))
            entry->second.push_back(std::move(*found));
    return entry->second;
  }

  /// Those at `op` that have two layouts to show.
  std::vector<Conflict> conflictsAt(Operation *op, const PrintedModule &printed) {
    if (!std::exchange(checked, true)) {
      std::vector<xe::LayoutMismatch> found = xe::findMismatches(module);
      for (auto [mismatch, conflict] : llvm::zip(found, describeConflicts(found, printed)))
        if (!conflict.sides.empty())
          conflicts[mismatch.op].push_back(conflict);
    }
    return conflicts.lookup(op);
  }

private:
  ModuleOp module;
  std::map<Operation *, std::vector<xe::Propagation>> propagations;
  bool checked = false;
  DenseMap<Operation *, std::vector<Conflict>> conflicts;
};

bool usesXeGpu(MLIRContext *context) { return context->getLoadedDialect<xegpu::XeGPUDialect>(); }

void readValue(Value value, FigureSink &sink) {
  xe::Extents shape = xe::shapeOf(value);
  if (shape.empty() || !usesXeGpu(value.getContext()))
    return;
  auto name = [&](Value each) { return sink.printed->nameOf(each); };
  Interest interest = xe::isVector(value) ? Interest::Normal : Interest::Detail;
  Tiling written = xe::writtenLayout(value), whole = written;
  const auto &propagations =
      sink.shared<Analysis>().propagationsAround(value.getParentBlock()->getParentOp());
  // At lane level an attribute that is left over says nothing about the lane's own vector.
  if (propagations.empty() && xe::isVector(value) && written.rank() != shape.size())
    return;
  if (!written.empty())
    addLayout(sink, written, shape, value.getContext(), "Layout of " + name(value), "", interest);

  std::string origin;
  for (const xe::Propagation &propagation : propagations)
    if (const xe::Decision *decision = propagation.find(value);
        decision && !written.has(propagation.context.kind)) {
      whole = whole.with(propagation.context.kind, decision->tiling);
      if (origin.empty())
        origin = describeDecision(propagation, value, name);
    }
  if (whole != written)
    addLayout(sink, whole, shape, value.getContext(), "Propagated layout of " + name(value), origin,
              written.empty() ? interest : Interest::Detail);
}

/// A 2D block instruction, at any level at which it is one.
struct BlockAccess {
  xe::Dims block;
  int64_t count;
  Type element;
  bool transposed = false, packed = false;
};

std::optional<BlockAccess> laneLevelBlock(Operation *op, FigureSink &sink) {
  auto ofXeVm = [&](auto access, int64_t count) {
    return BlockAccess{{access.getTileHeight(), access.getTileWidth()},
                       count,
                       IntegerType::get(op->getContext(), access.getElemSizeInBits())};
  };
  if (auto store = dyn_cast<xevm::BlockStore2dOp>(op))
    return ofXeVm(store, 1);
  if (auto load = dyn_cast<xevm::BlockLoad2dOp>(op)) {
    BlockAccess access = ofXeVm(load, load.getVBlocks());
    std::tie(access.transposed, access.packed) =
        std::pair(load.getTranspose(), load.getPackRegister());
    return access;
  }
  if (!xe::blockAccessOf(op) || !sink.shared<Analysis>().propagationsAround(op).empty())
    return std::nullopt;
  auto type = cast<xegpu::TensorDescType>(xe::Slot{op}.descriptor()->get().getType());
  auto load = dyn_cast<xegpu::LoadNdOp>(op);
  return BlockAccess{xe::Dims(type.getShape()), type.getArrayLength(), type.getElementType(),
                     load && load.getTranspose(), load && load.getPacked()};
}

void readBlock(Operation *op, const BlockAccess &access, const xe::Hardware &hardware,
               FigureSink &sink) {
  using Form = xe::BlockForm;
  Form form = access.transposed ? Form::Transposed : access.packed ? Form::Packed : Form::Plain;
  xe::Dims shape = access.block;
  if (access.count > 1)
    shape.insert(shape.begin(), access.count);
  addLayout(sink, hardware.blockLanes(form, access.element, access.block), shape, op->getContext(),
            formatText("Lanes of {0}", op->getName().stripDialect()),
            formatText("The hardware's mapping of a {0} block of {1}-bit elements{2}, drawn as it "
                       "lies in memory.",
                       shapeText(shape), xe::elementBits(access.element),
                       access.transposed ? ", transposed"
                       : access.packed   ? ", packed"
                                         : ""));
}

/// At lane level each lane names its own places, so the figure has a row for each lane.
void readScattered(Operation *op, const xe::Hardware &hardware, FigureSink &sink) {
  auto function = op->getParentOfType<FunctionOpInterface>();
  if (!function || xe::levelOf(function) != xe::Level::Lane)
    return;
  Value moved = op->getNumResults() ? op->getResult(0) : op->getOperand(0);
  auto type = dyn_cast<VectorType>(moved.getType());
  int64_t count = type ? type.getNumElements() : 1, lanes = hardware.lanes();
  addLayout(sink, Tiling::lanes({lanes, 1}, {1, count}), {lanes, count}, op->getContext(),
            formatText("Lanes of {0}", op->getName().stripDialect()),
            formatText("Each lane moves {0}, at the place that its own operands name. A row is one "
                       "lane's share; the rows may lie anywhere in memory.",
                       count == 1 ? "one element" : formatText("{0} elements", count)));
}

/// A, B and C of one instruction that multiplies `rows` rows.
llvm::Expected<std::vector<XeLayout>> instructionOperands(const xe::Hardware &hardware,
                                                          Type element, int64_t rows) {
  constexpr int64_t anyDepth = 64;
  llvm::Expected<xe::Dims> tile = hardware.dpasTile(element, rows, hardware.lanes(), anyDepth);
  if (!tile)
    return tile.takeError();
  auto [m, n, k] = std::tuple((*tile)[0], (*tile)[1], (*tile)[2]);
  std::vector<XeLayout> operands;
  for (auto [matrix, shape] : llvm::enumerate(std::array<xe::Dims, 3>{{{m, k}, {k, n}, {m, n}}}))
    if (llvm::Error error =
            makeLayout(hardware.dpasLanes(xe::Matrix(matrix), element), shape, element.getContext())
                .moveInto(operands.emplace_back()))
      return error;
  return operands;
}

void readDpas(Operation *op, Type element, const xe::Hardware &hardware, FigureSink &sink) {
  DpasFigure figure;
  int64_t rows = xe::shapeOf(op->getResult(0)).front();
  for (const xe::Propagation &propagation : sink.shared<Analysis>().propagationsAround(op))
    for (xe::Slot slot : xe::Slot::allOf(op)) {
      const xe::Decision *decision = propagation.find(slot);
      if (!decision || slot.shape().size() != 2)
        continue;
      if (propagation.context.kind == Kind::Inst && slot.index == 0)
        rows = decision->tiling.tileShape(slot.shape()).front();
      if (propagation.context.kind == Kind::Subgroup)
        if (auto layout = llvm::expectedToOptional(
                makeLayout(decision->tiling.only(Kind::Subgroup), slot.shape(), op->getContext())))
          figure.subgroups.push_back(*layout);
    }
  if (figure.subgroups.size() != 3)
    figure.subgroups.clear();
  if (llvm::Error error = instructionOperands(hardware, element, rows).moveInto(figure.lanes))
    sink.refuse(llvm::toString(std::move(error)));
  if (!figure.lanes.empty() || !figure.subgroups.empty())
    sink.add(figure, "A, B and C of dpas", Interest::Central);
}

Type elementOf(xevm::MMAOp mma) {
  Builder builder(mma.getContext());
  xevm::ElemType type = mma.getTypes().getA();
  if (type == xevm::ElemType::TF32)
    return builder.getTF32Type();
  bool half = type == xevm::ElemType::F16 || type == xevm::ElemType::BF16;
  return builder.getIntegerType(half ? 16 : 8);
}

void readOp(Operation *op, FigureSink &sink) {
  if (usesXeGpu(op->getContext()))
    for (Conflict &conflict : sink.shared<Analysis>().conflictsAt(op, *sink.printed)) {
      addNames(conflict, *sink.printed);
      sink.add(ConflictFigure{conflict},
               formatText("{0} on {1}", conflict.note ? "Note" : "Conflict", conflict.name),
               conflict.note ? Interest::Normal : Interest::Problem);
    }
  if (!isa_and_present<xegpu::XeGPUDialect, xevm::XeVMDialect>(op->getDialect()))
    return;
  llvm::Expected<xe::Hardware> hardware = xe::Hardware::of(op);
  if (!hardware)
    return sink.refuse(llvm::toString(hardware.takeError()));
  if (auto dpas = dyn_cast<xegpu::DpasOp>(op))
    readDpas(op, dpas.getLhsType().getElementType(), *hardware, sink);
  else if (auto mma = dyn_cast<xevm::MMAOp>(op))
    readDpas(op, elementOf(mma), *hardware, sink);
  else if (isa<xegpu::LoadGatherOp, xegpu::StoreScatterOp>(op))
    readScattered(op, *hardware, sink);
  else if (std::optional<BlockAccess> access = laneLevelBlock(op, sink))
    readBlock(op, *access, *hardware, sink);
}

/// The least shape that gives every owner one block.
xe::Dims oneRound(const Tiling &tiling) {
  bool lanesAlone = !tiling.has(Kind::Subgroup) && !tiling.has(Kind::Inst);
  xe::Dims shape = tiling.visible(lanesAlone               ? tiling.laneData
                                  : !tiling.sgData.empty() ? tiling.sgData
                                                           : tiling.instData);
  for (auto [extent, owners] :
       llvm::zip(shape, tiling.visible(lanesAlone ? tiling.laneLayout : tiling.sgLayout)))
    extent *= owners;
  return shape;
}

void readAttribute(Attribute attribute, ArrayRef<int64_t> given, FigureSink &sink) {
  Tiling tiling = Tiling::of(attribute);
  if (tiling.empty())
    return;
  xe::Dims shape = given.empty() ? oneRound(tiling) : xe::Dims(given);
  if (shape.size() != tiling.rank() || shape.empty())
    return sink.refuse(
        formatText("the layout has {0} dimensions, so it needs a shape of as many", tiling.rank()));
  addLayout(sink, tiling, shape, attribute.getContext(), "XeGPU layout", "");
}

void readType(Type type, FigureSink &sink) {
  if (auto descriptor = dyn_cast<xegpu::TensorDescType>(type))
    readAttribute(descriptor.getLayout(), descriptor.getShape(), sink);
}

} // namespace

FigureReader xeLayoutReader() {
  return {.ofOp = readOp, .ofValue = readValue, .ofAttribute = readAttribute, .ofType = readType};
}

} // namespace tilescope
