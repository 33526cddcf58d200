#include "core/engine/measure/StepOps.h"

#include "core/engine/Diagnostics.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/figures/Accumulators.h"
#include "core/model/LineText.h"
#include "passes/common/Search.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Indices, 64-bit integers and masks are taken for addresses and bounds.
bool isData(Type type) {
  Type element = getElementTypeOrSelf(type);
  return isa<FloatType>(element) ||
         (isa<IntegerType>(element) && !element.isInteger(1) && !element.isInteger(64));
}

bool isOneOp(Operation *op) {
  return isa<linalg::LinalgOp, tensor::PadOp, tensor::GenerateOp, vector::MaskOp>(op);
}

bool permutes(linalg::LinalgOp op) {
  return llvm::any_of(op.getIndexingMapsArray(),
                      [](AffineMap map) { return map.isPermutation() && !map.isIdentity(); });
}

StepOp::Role roleOfStructured(linalg::LinalgOp op) {
  if (anyOp(op, computesOnData))
    return StepOp::Structured;
  Operation *yield = op.getBlock()->getTerminator();
  auto isMadeInside = [&](Value value) {
    return value.getDefiningOp() && value.getParentBlock() == op.getBlock() &&
           !value.getDefiningOp()->hasTrait<OpTrait::ConstantLike>();
  };
  if (llvm::any_of(yield->getOperands(), isMadeInside))
    return StepOp::Structured;
  if (llvm::none_of(op.getDpsInputs(), [](Value in) { return isa<ShapedType>(in.getType()); }))
    return StepOp::Fill;
  return permutes(op) ? StepOp::Transpose : StepOp::Copy;
}

StepOp::Role roleOf(Operation *op) {
  if (isa<vector::ContractionOp, vector::MultiDimReductionOp, linalg::PackOp, linalg::UnPackOp>(op))
    return StepOp::Plain;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return roleOfStructured(structured);
  if (isa<linalg::SoftmaxOp>(op))
    return StepOp::Structured;
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(op))
    return transfer.getVectorType().getRank() > 1 ? StepOp::Rows : StepOp::Other;
  if (isa<memref::CopyOp, tensor::InsertSliceOp, tensor::ParallelInsertSliceOp, tensor::ConcatOp,
          bufferization::MaterializeInDestinationOp, bufferization::CloneOp>(op))
    return StepOp::Copy;
  if (isa<tensor::PadOp>(op))
    return StepOp::Pad;
  if (isa<memref::AllocOp, tensor::EmptyOp, bufferization::AllocTensorOp>(op))
    return StepOp::Allocation;
  if (isa<FunctionOpInterface>(op))
    return StepOp::Function;
  if (isa<LoopLikeOpInterface>(op) || op->getName().getStringRef() == "omp.loop_nest")
    return StepOp::Loop;
  return op->getNumRegions() && !isOneOp(op) ? StepOp::Branch : StepOp::Other;
}

/// The value to which `op` adds a product, or null.
Value summandOf(Operation *op) {
  if (OpOperand *sum = accumulatorOf(op))
    return sum->get();
  if (isa<arith::AddFOp, arith::AddIOp>(op) && isData(op->getResult(0).getType()))
    for (unsigned side : {1, 0})
      if (isa_and_nonnull<arith::MulFOp, arith::MulIOp>(op->getOperand(side).getDefiningOp()))
        return op->getOperand(1 - side);
  return nullptr;
}

/// The variables of loops that decide where `load` reads.
DenseSet<Value> variablesBehind(Operation *load) {
  SetVector<Value> behind(load->operand_begin(), load->operand_end());
  for (size_t next = 0; next < behind.size(); ++next) {
    Value value = behind[next];
    Operation *source = value.getDefiningOp();
    if (auto destined = dyn_cast_if_present<DestinationStyleOpInterface>(source)) {
      behind.insert_range(destined.getDpsInits());
    } else if (source) {
      behind.insert_range(source->getOperands());
    } else if (auto loop = dyn_cast<LoopLikeOpInterface>(value.getParentBlock()->getParentOp())) {
      if (OpOperand *first = loop.getTiedLoopInit(cast<BlockArgument>(value)))
        behind.insert(first->get());
    }
  }
  return {behind.begin(), behind.end()};
}

bool reloadsSum(Operation *op) {
  Value sum = summandOf(op);
  Operation *source = sum ? sum.getDefiningOp() : nullptr;
  while (source && (isReshaping(source) || isa<vector::TransposeOp>(source)))
    source = source->getOperand(0).getDefiningOp();
  if (!source)
    return false;
  StringRef name = source->getName().getStringRef();
  if (!name.contains("load") && !isa<vector::TransferReadOp, tensor::ExtractOp>(source))
    return false;
  DenseSet<Value> behind = variablesBehind(source);
  auto movesOn = [&](Value variable) { return behind.contains(variable); };
  for (auto loop = source->getParentOfType<LoopLikeOpInterface>(); loop;
       loop = loop->getParentOfType<LoopLikeOpInterface>())
    if (auto variables = loop.getLoopInductionVars();
        variables && llvm::none_of(*variables, movesOn))
      return true;
  return false;
}

std::string sizesText(ArrayRef<int64_t> sizes) {
  auto sizeText = [](int64_t size) {
    return ShapedType::isDynamic(size) ? "?" : std::to_string(size);
  };
  return llvm::join(llvm::map_range(sizes, sizeText), "x");
}

uint32_t lineInInput(Operation *op) {
  SourcePosition position = sourcePosition(op->getLoc());
  return unlessInput(position.file).empty() ? position.line : 0;
}

StepOp describeOp(Operation *whole, const PrintedModule &printed) {
  auto mask = dyn_cast<vector::MaskOp>(whole);
  Operation *op = mask && mask.getMaskableOp() ? mask.getMaskableOp() : whole;
  auto anyPart = [&](auto matches) { return isOneOp(op) ? anyOp(op, matches) : matches(op); };
  StepOp facts{
      .place = {op->getName().getStringRef().str(), lineInInput(op), printed.lineOf(whole)},
      .role = roleOf(op)};
  facts.lastPrintedLine = facts.place.printedLine;
  facts.computes = facts.role == StepOp::Structured || anyPart(computesOnData);
  facts.multipliesIntegers = anyPart([](Operation *part) {
    return isa<arith::MulIOp, LLVM::MulOp>(part) && computesOnData(part);
  });
  facts.reloadsSum = reloadsSum(op);
  facts.foldsLanes = isa<vector::ReductionOp>(op) ||
                     op->getName().getStringRef().starts_with("llvm.intr.vector.reduce");
  auto transfer = dyn_cast<VectorTransferOpInterface>(op);
  facts.masked = mask || (transfer && transfer.getMask()) ||
                 isa<vector::MaskedStoreOp, LLVM::MaskedStoreOp>(op);
  if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
    facts.sizes = sizesText(softmax.getInputOperandType().getShape());
  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    facts.sizes = sizesText(structured.getStaticLoopRanges());
    facts.contracts = structured.getNumReductionLoops() > 0 &&
                      structured.getNumParallelLoops() > 0 && structured.getNumDpsInputs() > 1 &&
                      anyPart([](Operation *part) { return bool(summandOf(part)); });
  }
  return facts;
}

} // namespace

bool computesOnData(Operation *op) {
  if (accumulatorOf(op))
    return true;
  if (op->getNumResults() == 0 || !isData(op->getResult(0).getType()))
    return false;
  static constexpr StringLiteral starts[] = {
      "arith.add",          "arith.sub",     "arith.mul",      "arith.div",
      "arith.rem",          "arith.max",     "arith.min",      "arith.neg",
      "arith.truncf",       "math.",         "vector.reduct",  "vector.multi_",
      "llvm.fadd",          "llvm.fsub",     "llvm.fmul",      "llvm.fdiv",
      "llvm.add",           "llvm.sub",      "llvm.mul",       "llvm.intr.max",
      "llvm.intr.min",      "llvm.intr.exp", "llvm.intr.log",  "llvm.intr.sqrt",
      "llvm.intr.pow",      "tosa.",         "linalg.softmax", "llvm.intr.vector.reduce",
      "vector.outerproduct"};
  StringRef name = op->getName().getStringRef();
  return llvm::any_of(starts, [&](StringRef start) { return name.starts_with(start); });
}

StepOps::StepOps(ModuleOp module) {
  std::vector<std::pair<Operation *, OpNumber>> numbered;
  {
    PrintedModule printed(module);
    DenseMap<Operation *, OpNumber> numbers;
    module->walk<WalkOrder::PreOrder>([&](Operation *op) {
      OpNumber number = ops.size();
      ops.push_back(describeOp(op, printed));
      ops.back().parent = numbers.lookup(op->getParentOp());
      if (!isOneOp(op)) {
        numbered.emplace_back(op, numbers[op] = number);
        return WalkResult::advance();
      }
      op->walk([&](Operation *part) {
        numbered.emplace_back(part, number);
        ops.back().lastPrintedLine = std::max(ops.back().lastPrintedLine, printed.lineOf(part));
      });
      return WalkResult::skip();
    });
  }
  for (const StepOp &op : llvm::reverse(ops))
    ops[op.parent].lastPrintedLine = std::max(ops[op.parent].lastPrintedLine, op.lastPrintedLine);
  for (auto [op, number] : numbered)
    op->setLoc(OpaqueLoc::get(number, TypeID::get<StepOps>(), op->getLoc()));
}

OpNumber StepOps::numberIn(Location location) {
  OpNumber number = 0;
  location->walk([&](Location part) {
    auto tag = dyn_cast<OpaqueLoc>(part);
    if (!tag || tag.getUnderlyingTypeID() != TypeID::get<StepOps>())
      return WalkResult::advance();
    number = tag.getUnderlyingLocation();
    return WalkResult::interrupt();
  });
  return number;
}

bool StepOps::holds(OpNumber outer, OpNumber inner) const {
  while (inner && inner != outer)
    inner = (*this)[inner].parent;
  return inner != 0;
}

OpNumber StepOps::around(OpNumber inner, StepOp::Role role) const {
  while (inner && (*this)[inner].role != role)
    inner = (*this)[inner].parent;
  return inner;
}

Operation *firstStructuredOp(ModuleOp module) {
  Operation *first = nullptr;
  module.walk([&](Operation *op) {
    if (!first && roleOf(op) == StepOp::Structured)
      first = op;
  });
  return first;
}

bool mayRunPlainly(ModuleOp module) {
  return anyOp(module, [](Operation *op) {
    StepOp::Role role = roleOf(op);
    return role == StepOp::Plain || role == StepOp::Rows;
  });
}

} // namespace tilescope
