#include "core/engine/check/Hints.h"

#include "llvm/Support/Regex.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr int64_t unknownExtent = std::numeric_limits<int64_t>::max();

/// What an op does with its operands, going by its name, so that every dialect is covered.
struct Role {
  explicit Role(StringRef name) {
    auto matches = [&](const char *pattern) { return llvm::Regex(pattern).match(name); };
    divides = matches("div[su]i?$|rem[su]i?$|\\.[su](div|rem)$|intdiv$");
    shifts = matches("\\.(shl|shr|lshr|ashr)|_shift$");
    rounds = matches("\\.round");
    compares = matches("cmp|\\.[su]?(max|min)|clamp");
    // Whatever goes into these, what comes out is safe or says nothing of it.
    confines = compares || matches("rem[su]i?$|\\.andi?$|\\.dim$");
    onlyComputes = matches("^(arith|math|index)\\.|^(func|llvm)\\.(return|call)$|yield$|print$|"
                           "^vector\\.(broadcast|from_elements)$|^cf\\.|switch$|^affine\\.apply$");
  }
  bool divides, shifts, rounds, compares, confines, onlyComputes;
};

class Roles {
public:
  const Role &of(Operation *op) {
    return roles.try_emplace(op->getName(), op->getName().getStringRef()).first->second;
  }

private:
  DenseMap<OperationName, Role> roles;
};

bool holdsIntegers(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIntOrIndex() && !element.isInteger(1);
}

/// Follows each argument forward to the ops that cannot take every integer.
class UseFinder {
public:
  ArgumentUse useOf(Value argument) {
    use = {};
    llvm::SetVector<Value> reached;
    reached.insert(argument);
    for (size_t next = 0; next < reached.size(); ++next)
      if (holdsIntegers(reached[next]))
        for (OpOperand &operand : reached[next].getUses()) {
          note(operand);
          reached.insert_range(onwardFrom(operand));
        }
    return use;
  }

private:
  void noteIndex(Value source, std::optional<size_t> axis) {
    auto type = cast<ShapedType>(source.getType());
    int64_t extent = unknownExtent;
    if (type.hasRank() && axis && *axis < type.getShape().size() && !type.isDynamicDim(*axis))
      extent = type.getDimSize(*axis);
    use.indexLimit = std::min(extent, use.indexLimit ? use.indexLimit : unknownExtent);
  }

  void note(OpOperand &operand) {
    Operation *op = operand.getOwner();
    const Role &role = roles.of(op);
    size_t position = operand.getOperandNumber();
    use.divisor |= role.divides && position == 1;
    use.shift |= role.shifts && position == 1;
    Type type = operand.get().getType();
    auto *base = llvm::find_if(op->getOpOperands(), [](OpOperand &each) {
      return isa<BaseMemRefType, TensorType>(each.get().getType());
    });
    bool afterBase = base != op->getOpOperands().end() && position > base->getOperandNumber();
    if (isa<vector::GatherOp, vector::ScatterOp>(op) && afterBase && isa<VectorType>(type) &&
        &operand != &op->getOpOperands().back())
      return noteIndex(base->get(), cast<ShapedType>(base->get().getType()).getRank() - 1);
    if (op->getName().getStringRef().ends_with("gather") && afterBase && isa<TensorType>(type))
      return noteIndex(base->get(), std::nullopt);
    if (isa<ShapedType>(type) || role.onlyComputes)
      return;
    if (isa<memref::LoadOp, memref::StoreOp, tensor::ExtractOp, tensor::InsertOp>(op) && afterBase)
      return noteIndex(base->get(), position - base->getOperandNumber() - 1);
    bool isBound =
        isa<scf::ForOp>(op) ? position < 3 : type.isIndex() && base == op->getOpOperands().end();
    if (isBound || (type.isIndex() && afterBase && !isa<linalg::LinalgOp>(op)))
      use.size = true;
  }

  SmallVector<Value> onwardFrom(OpOperand &operand) {
    Operation *op = operand.getOwner();
    if (roles.of(op).confines)
      return {};
    SmallVector<Value> next(op->getResults());
    if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
      bool hasArgument = operand.getOperandNumber() < structured.getBlock()->getNumArguments();
      return hasArgument ? SmallVector<Value>{structured.getMatchingBlockArgument(&operand)} : next;
    }
    if (auto call = dyn_cast<CallOpInterface>(op))
      if (auto callee =
              dyn_cast_or_null<FunctionOpInterface>(call.resolveCallableInTable(&symbols));
          callee && !callee.isExternal() && operand.getOperandNumber() < callee.getNumArguments())
        next.push_back(callee.getArgument(operand.getOperandNumber()));
    if (auto launch = op->getAttrOfType<SymbolRefAttr>("kernel"))
      if (auto kernel = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, launch))
        if (size_t fromEnd = op->getNumOperands() - operand.getOperandNumber();
            fromEnd <= kernel.getNumArguments())
          next.push_back(kernel.getArgument(kernel.getNumArguments() - fromEnd));
    if (auto branch = dyn_cast<BranchOpInterface>(op))
      if (std::optional<BlockArgument> target =
              branch.getSuccessorBlockArgument(operand.getOperandNumber()))
        next.push_back(*target);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      if (BlockArgument carried = loop.getTiedLoopRegionIterArg(&operand))
        next.push_back(carried);
    if (op->hasTrait<OpTrait::IsTerminator>())
      llvm::append_range(next, op->getParentOp()->getResults());
    // An element that is looked up has nothing of its index.
    if (isa<memref::LoadOp, tensor::ExtractOp, vector::GatherOp>(op) &&
        operand.getOperandNumber() > 0)
      return {};
    return next;
  }

  ArgumentUse use;
  Roles roles;
  SymbolTableCollection symbols;
};

template <class T>
void addOnce(std::vector<T> &list, T value) {
  constexpr size_t mostConstants = 64;
  if (list.size() < mostConstants && !llvm::is_contained(list, value))
    list.push_back(value);
}

void addCompared(Attribute constant, DataHints &hints) {
  if (auto splat = dyn_cast<SplatElementsAttr>(constant))
    constant = splat.getSplatValue<Attribute>();
  if (auto real = dyn_cast<FloatAttr>(constant); real && real.getValue().isFinite()) {
    addOnce(hints.floatConstants, real.getValueAsDouble());
  } else if (auto whole = dyn_cast<IntegerAttr>(constant)) {
    addOnce(hints.integerConstants, whole.getValue().sextOrTrunc(64).getSExtValue());
  } else if (auto cases = dyn_cast<DenseI64ArrayAttr>(constant)) {
    for (int64_t each : cases.asArrayRef())
      addOnce(hints.integerConstants, each);
  } else if (auto values = dyn_cast<DenseIntElementsAttr>(constant)) {
    for (const APInt &each : values)
      addOnce(hints.integerConstants, each.sextOrTrunc(64).getSExtValue());
  }
}

void addTiles(Operation *op, int64_t vscale, DataHints &hints) {
  auto add = [&](int64_t tile) {
    constexpr int64_t largestTile = 1024;
    if (tile > 1 && tile <= largestTile)
      addOnce(hints.tiles, tile);
  };
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    for (OpFoldResult step : loop.getLoopSteps().value_or(SmallVector<OpFoldResult>()))
      add(getConstantIntValue(step).value_or(0));
  if (auto tiles = op->getAttrOfType<DenseI64ArrayAttr>("static_inner_tiles"))
    llvm::for_each(tiles.asArrayRef(), add);
  if (auto least = dyn_cast<affine::AffineMinOp>(op))
    for (AffineExpr bound : least.getMap().getResults())
      if (auto constant = dyn_cast<AffineConstantExpr>(bound))
        add(constant.getValue());
  for (Type type : op->getResultTypes())
    if (auto vector = dyn_cast<VectorType>(type); vector &&
                                                  isa<vector::VectorDialect>(op->getDialect()) &&
                                                  !isa<vector::ShapeCastOp, vector::ShuffleOp>(op))
      for (auto [extent, scalable] : llvm::zip(vector.getShape(), vector.getScalableDims()))
        add(scalable ? extent * vscale : extent);
}

} // namespace

void readArgumentUses(FunctionOpInterface entry, DataHints &hints) {
  UseFinder finder;
  hints.uses.clear();
  for (BlockArgument argument : entry.getArguments()) {
    hints.uses.push_back(finder.useOf(argument));
    if (entry.getArgAttr(argument.getArgNumber(), LLVM::LLVMDialect::getNoAliasAttrName()))
      hints.mayShare = false;
  }
}

void readConstants(Operation *step, int64_t vscale, DataHints &hints) {
  Roles roles;
  step->walk([&](Operation *op) {
    if (!op->getDialect())
      return;
    addTiles(op, vscale, hints);
    if (roles.of(op).compares)
      for (Value operand : op->getOperands())
        if (Attribute constant; matchPattern(operand, m_Constant(&constant)))
          addCompared(constant, hints);
    if (roles.of(op).rounds)
      for (double tie : {0.5, -0.5, 2.5})
        addOnce(hints.floatConstants, tie);
    for (StringRef name : {"cases", "case_values", "min_val", "max_val"})
      if (Attribute constant = op->getAttr(name))
        addCompared(constant, hints);
    if (auto global = dyn_cast<memref::GlobalOp>(op))
      hints.hasState |= !global.getConstant();
    if (auto global = dyn_cast<LLVM::GlobalOp>(op))
      hints.hasState |= !global.getConstant();
    if (auto fast = dyn_cast<arith::ArithFastMathInterface>(op);
        fast && fast.getFastMathFlagsAttr())
      hints.rulesOutSpecials |=
          bitEnumContainsAny(fast.getFastMathFlagsAttr().getValue(),
                             arith::FastMathFlags::nnan | arith::FastMathFlags::ninf);
  });
}

} // namespace tilescope
