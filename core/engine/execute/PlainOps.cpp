#include "core/engine/execute/PlainOps.h"

#include "passes/common/Search.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr StringLiteral layerName = "tilescope_layer";

using Indices = SmallVector<Value>;

using ElementAt = function_ref<Value(ImplicitLocOpBuilder &, Indices)>;

/// An op that fills `destination` with `elementAt` of each position.
Operation *gather(ImplicitLocOpBuilder outer, TypeRange results, Value destination,
                  ElementAt elementAt) {
  int64_t rank = cast<ShapedType>(destination.getType()).getRank();
  return linalg::GenericOp::create(
      outer, results, ValueRange(), destination, outer.getMultiDimIdentityMap(rank),
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &inner, Location location, ValueRange) {
        ImplicitLocOpBuilder builder(location, inner);
        Indices position;
        for (int64_t axis = 0; axis < rank; ++axis)
          position.push_back(linalg::IndexOp::create(builder, axis));
        linalg::YieldOp::create(builder, elementAt(builder, position));
      });
}

void replaceByGather(Operation *op, Value destination, ElementAt elementAt) {
  IRRewriter(op).replaceOp(
      op, gather({op->getLoc(), op}, op->getResultTypes(), destination, elementAt));
}

Value tileSize(ImplicitLocOpBuilder &builder, OpFoldResult tile) {
  return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), tile);
}

void expandPack(linalg::PackOp pack) {
  replaceByGather(
      pack, pack.getDest(), [&](ImplicitLocOpBuilder &builder, Indices packed) -> Value {
        size_t rank = pack.getSourceRank();
        Indices logical(packed.begin(), packed.begin() + rank);
        for (auto [outer, axis] : llvm::enumerate(pack.getOuterDimsPerm()))
          logical[axis] = packed[outer];
        Value inside = arith::ConstantIntOp::create(builder, 1, 1);
        SmallVector<OpFoldResult> tiles = pack.getMixedTiles();
        for (auto [inner, axis, tile] : llvm::enumerate(pack.getInnerDimsPos(), tiles)) {
          Value start = arith::MulIOp::create(builder, logical[axis], tileSize(builder, tile));
          logical[axis] = arith::AddIOp::create(builder, start, packed[rank + inner]);
          Value extent = builder.createOrFold<tensor::DimOp>(pack.getSource(), axis);
          inside = arith::AndIOp::create(
              builder, inside,
              arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, logical[axis], extent));
        }
        if (!pack.getPaddingValue())
          return tensor::ExtractOp::create(builder, pack.getSource(), logical);
        auto read = [&](OpBuilder &inner, Location location) {
          scf::YieldOp::create(
              inner, location,
              tensor::ExtractOp::create(inner, location, pack.getSource(), logical).getResult());
        };
        auto pad = [&](OpBuilder &inner, Location location) {
          scf::YieldOp::create(inner, location, pack.getPaddingValue());
        };
        return scf::IfOp::create(builder, inside, read, pad).getResult(0);
      });
}

void expandUnpack(linalg::UnPackOp unpack) {
  replaceByGather(unpack, unpack.getDest(),
                  [&](ImplicitLocOpBuilder &builder, Indices outer) -> Value {
                    Indices inner;
                    SmallVector<OpFoldResult> tiles = unpack.getMixedTiles();
                    for (auto [axis, tile] : llvm::zip(unpack.getInnerDimsPos(), tiles)) {
                      Value size = tileSize(builder, tile);
                      inner.push_back(arith::RemUIOp::create(builder, outer[axis], size));
                      outer[axis] = arith::DivUIOp::create(builder, outer[axis], size);
                    }
                    Indices packed = outer;
                    for (auto [position, axis] : llvm::enumerate(unpack.getOuterDimsPerm()))
                      packed[position] = outer[axis];
                    packed.append(inner);
                    return tensor::ExtractOp::create(builder, unpack.getSource(), packed);
                  });
}

/// MLIR lowers loads and stores of one dimension alone, but transfers of any.
void expandWideAccesses(ModuleOp module) {
  auto isWide = [](auto access) {
    return access.getVectorType().getRank() > 1 &&
           !isa<VectorType>(access.getMemRefType().getElementType());
  };
  for (auto load : llvm::filter_to_vector(collect<vector::LoadOp>(module), isWide))
    IRRewriter(load).replaceOpWithNewOp<vector::TransferReadOp>(
        load, load.getVectorType(), load.getBase(), load.getIndices(), std::nullopt,
        SmallVector<bool>(load.getVectorType().getRank(), true));
  for (auto store : llvm::filter_to_vector(collect<vector::StoreOp>(module), isWide))
    IRRewriter(store).replaceOpWithNewOp<vector::TransferWriteOp>(
        store, store.getValueToStore(), store.getBase(), store.getIndices(),
        SmallVector<bool>(store.getVectorType().getRank(), true));
}

/// A function that is never inlined, and so far only returns.
func::FuncOp makeHelper(StringRef name, Location location, TypeRange arguments) {
  ImplicitLocOpBuilder builder(location, location.getContext());
  auto function = func::FuncOp::create(builder, name, builder.getFunctionType(arguments, {}));
  function.setPrivate();
  function.setNoInline(true);
  builder.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(builder);
  return function;
}

/// Moves `layer`, which has no results, into a function of its own.
void outline(Operation *layer, SymbolTable &symbols) {
  SetVector<Value> used(layer->operand_begin(), layer->operand_end());
  getUsedValuesDefinedAbove(layer->getRegions(), used);
  ValueRange arguments = used.getArrayRef();
  func::FuncOp function = makeHelper(layerName, layer->getLoc(), arguments.getTypes());
  symbols.insert(function);
  IRMapping inside;
  inside.map(arguments, function.getArguments());
  OpBuilder::atBlockBegin(&function.front()).clone(*layer, inside);
  IRRewriter(layer).replaceOpWithNewOp<func::CallOp>(layer, function, arguments);
}

/// A vector or a scalar in memory of its own. Booleans take a byte there, as they do in a memref.
Value spill(ImplicitLocOpBuilder &builder, Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  if (!vector)
    value = vector::BroadcastOp::create(builder, VectorType::get({}, value.getType()), value);
  else if (vector.getElementType().isInteger(1))
    value = arith::ExtUIOp::create(builder, vector.clone(builder.getI8Type()), value);
  vector = cast<VectorType>(value.getType());
  Value buffer = memref::AllocaOp::create(
      builder, MemRefType::get(vector.getShape(), vector.getElementType()));
  Indices origin(vector.getRank(), arith::ConstantIndexOp::create(builder, 0));
  vector::TransferWriteOp::create(builder, value, buffer, origin);
  return buffer;
}

/// As `spill`, for a vector that nothing will change. One that comes straight from memory is copied
/// from there: LLVM takes seconds to schedule the loads and stores of hundreds of rows.
Value spillInput(ImplicitLocOpBuilder &builder, Value value, SymbolTable &symbols) {
  auto read = value.getDefiningOp<vector::TransferReadOp>();
  if (!read || read.getMask() || read.hasOutOfBoundsDim() || !read.hasPureBufferSemantics())
    return spill(builder, value);
  VectorType vector = read.getVectorType();
  Type element = vector.getElementType();
  if (vector.getRank() < 2 || element.isInteger(1) ||
      element != read.getShapedType().getElementType())
    return spill(builder, value);
  ImplicitLocOpBuilder atRead(builder.getLoc(), read);
  Value buffer = memref::AllocaOp::create(atRead, MemRefType::get(vector.getShape(), element));
  auto elementAt = [&](ImplicitLocOpBuilder &inner, Indices position) -> Value {
    Indices source = read.getIndices();
    for (auto [axis, index] : llvm::zip(read.getPermutationMap().getResults(), position))
      if (auto moved = dyn_cast<AffineDimExpr>(axis))
        source[moved.getPosition()] =
            arith::AddIOp::create(inner, source[moved.getPosition()], index);
    return memref::LoadOp::create(inner, read.getBase(), source);
  };
  outline(gather(atRead, {}, buffer, elementAt), symbols);
  return buffer;
}

/// A contraction or a multi-reduction: `acc = kind(acc, product of the inputs)` over some loops.
struct Reduction {
  Operation *op;
  /// The inputs, the mask if there is one, then the accumulator.
  SmallVector<Value> operands;
  SmallVector<AffineMap> maps;
  SmallVector<utils::IteratorType> iterators;
  vector::CombiningKind kind;
  bool masked = false;
};

std::optional<Reduction> readReduction(Operation *op) {
  Reduction reduction{op, op->getOperands()};
  auto addLoop = [&](bool reduces) {
    reduction.iterators.push_back(reduces ? utils::IteratorType::reduction
                                          : utils::IteratorType::parallel);
  };
  if (auto contraction = dyn_cast<vector::ContractionOp>(op)) {
    reduction.maps = contraction.getIndexingMapsArray();
    reduction.kind = contraction.getKind();
    for (Attribute iterator : contraction.getIteratorTypes())
      addLoop(vector::isReductionIterator(iterator));
  } else if (auto multi = dyn_cast<vector::MultiDimReductionOp>(op)) {
    auto all =
        AffineMap::getMultiDimIdentityMap(multi.getSourceVectorType().getRank(), op->getContext());
    SmallVector<int64_t> reduced(multi.getReductionDims());
    llvm::sort(reduced);
    reduction.maps = {all, all.dropResults(reduced)};
    reduction.kind = multi.getKind();
    llvm::for_each(multi.getReductionMask(), addLoop);
  } else {
    return std::nullopt;
  }
  auto unsuited = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return (vector && vector.isScalable()) || getElementTypeOrSelf(type).isInteger(1) ||
           (getElementTypeOrSelf(type).isIntOrFloat() &&
            getElementTypeOrSelf(type).getIntOrFloatBitWidth() % 8);
  };
  auto mask = dyn_cast<vector::MaskOp>(op->getParentOp());
  if (llvm::any_of(op->getOperandTypes(), unsuited) || (mask && mask.hasPassthru()))
    return std::nullopt;
  if (mask) {
    reduction.op = mask;
    reduction.masked = true;
    reduction.operands.insert(reduction.operands.end() - 1, mask.getMask());
    reduction.maps.insert(
        reduction.maps.end() - 1,
        AffineMap::getMultiDimIdentityMap(reduction.iterators.size(), op->getContext()));
  }
  return reduction;
}

Value combine(ImplicitLocOpBuilder &builder, const Reduction &reduction, ValueRange elements) {
  Value sum = elements.back(), term, active;
  for (Value factor : elements.drop_back(1 + reduction.masked)) {
    factor = convertScalarToDtype(builder, builder.getLoc(), factor, sum.getType(),
                                  /*isUnsignedCast=*/false);
    term = term ? vector::makeArithReduction(builder, builder.getLoc(), vector::CombiningKind::MUL,
                                             term, factor)
                : factor;
  }
  Value next = vector::makeArithReduction(builder, builder.getLoc(), reduction.kind, term, sum);
  if (!reduction.masked)
    return next;
  active = arith::TruncIOp::create(builder, builder.getI1Type(), elements.drop_back().back());
  return arith::SelectOp::create(builder, active, next, sum);
}

/// The result of a reduction that adds one term to each lane of one row, as in a kernel's innermost
/// loop, or null for any other. Going through memory would take far longer than its work.
Value combineInRegisters(ImplicitLocOpBuilder &builder, const Reduction &reduction) {
  auto row = dyn_cast<VectorType>(reduction.operands.back().getType());
  if (reduction.masked || !row || row.getRank() != 1)
    return nullptr;
  AffineExpr lanes = reduction.maps.back().getResult(0);
  for (auto [operand, map] : llvm::zip(reduction.operands, reduction.maps)) {
    auto type = dyn_cast<VectorType>(operand.getType());
    int64_t wanted = llvm::is_contained(map.getResults(), lanes) ? row.getNumElements() : 1;
    if (!type || type.getElementType() != row.getElementType() || type.getNumElements() != wanted)
      return nullptr;
  }
  auto asRow = [&](Value operand) -> Value {
    int64_t count = cast<VectorType>(operand.getType()).getNumElements();
    Value flat = builder.createOrFold<vector::ShapeCastOp>(
        VectorType::get(count, row.getElementType()), operand);
    return builder.createOrFold<vector::BroadcastOp>(row, flat);
  };
  return combine(builder, reduction, llvm::map_to_vector(reduction.operands, asRow));
}

/// A function that reduces buffers in place.
func::FuncOp makeReducer(const Reduction &reduction, TypeRange buffers) {
  func::FuncOp function = makeHelper("tilescope_reduce", reduction.op->getLoc(), buffers);
  auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  for (unsigned index = 0; index < buffers.size(); ++index)
    function.setArgAttr(index, "llvm.noalias", builder.getUnitAttr());
  ValueRange arguments = function.getArguments();
  linalg::GenericOp::create(builder, arguments.drop_back(), arguments.take_back(), reduction.maps,
                            reduction.iterators,
                            [&](OpBuilder &inner, Location location, ValueRange elements) {
                              ImplicitLocOpBuilder body(location, inner);
                              linalg::YieldOp::create(body, combine(body, reduction, elements));
                            });
  return function;
}

/// Whether each step of `loop` takes an operand to another cache line.
bool jumpsAlong(linalg::LinalgOp op, OpOperand *operand, AffineDimExpr loop) {
  constexpr int64_t nearby = 8;
  std::optional<unsigned> axis = op.getMatchingIndexingMap(operand).getResultPosition(loop);
  ArrayRef<int64_t> inner = axis ? op.getShape(operand).drop_front(*axis + 1) : ArrayRef<int64_t>();
  return ShapedType::isDynamicShape(inner) || llvm::product_of(inner) > nearby;
}

/// The buffer that `value` is, looking through casts and through loops that only hand it on.
Value bufferBehind(Value value) {
  if (auto cast = value.getDefiningOp<memref::CastOp>())
    return bufferBehind(cast.getSource());
  auto loop = value.getDefiningOp<scf::ForOp>();
  if (!loop)
    return value;
  unsigned index = cast<OpResult>(value).getResultNumber();
  bool handsOn = bufferBehind(loop.getYieldedValues()[index]) == loop.getRegionIterArg(index);
  return handsOn ? bufferBehind(loop.getInitArgs()[index]) : value;
}

bool isSameView(Value one, Value other) {
  one = bufferBehind(one);
  other = bufferBehind(other);
  auto first = one.getDefiningOp<memref::SubViewOp>(),
       second = other.getDefiningOp<memref::SubViewOp>();
  if (one == other || !first || !second)
    return one == other;
  return first.getType() == second.getType() && isSameView(first.getSource(), second.getSource()) &&
         mlir::detail::sameOffsetsSizesAndStrides(first, second, isEqualConstantIntOrValue);
}

} // namespace

void eraseSelfCopies(ModuleOp module) {
  for (auto copy : collect<memref::CopyOp>(module))
    if (isSameView(copy.getSource(), copy.getTarget()))
      copy.erase();
}

void expandTensorOps(ModuleOp module) {
  module.getContext()->loadDialect<arith::ArithDialect, scf::SCFDialect, tensor::TensorDialect>();
  llvm::for_each(collect<linalg::PackOp>(module), expandPack);
  llvm::for_each(collect<linalg::UnPackOp>(module), expandUnpack);
  for (auto aggregate : collect<linalg::AggregatedOpInterface>(module)) {
    if (aggregate->getNumResults() == 0)
      continue;
    IRRewriter rewriter(aggregate);
    if (FailureOr<SmallVector<Value>> parts = aggregate.decomposeOperation(rewriter);
        succeeded(parts))
      rewriter.replaceOp(aggregate, *parts);
  }
}

void expandVectorOps(ModuleOp module) {
  expandWideAccesses(module);
  if (SmallVector<vector::ScanOp> scans = collect<vector::ScanOp>(module); !scans.empty()) {
    RewritePatternSet patterns(module.getContext());
    vector::populateVectorScanLoweringPatterns(patterns);
    (void)applyOpPatternsGreedily(SmallVector<Operation *>(scans.begin(), scans.end()),
                                  std::move(patterns));
  }
  SymbolTableCollection symbols;
  DenseMap<std::tuple<Operation *, Attribute, Type>, func::FuncOp> reducers;
  SmallVector<Operation *> ops;
  llvm::append_range(ops, collect<vector::ContractionOp>(module));
  llvm::append_range(ops, collect<vector::MultiDimReductionOp>(module));
  for (Operation *op : ops) {
    std::optional<Reduction> reduction = readReduction(op);
    if (!reduction)
      continue;
    module.getContext()->loadDialect<func::FuncDialect, linalg::LinalgDialect>();
    ImplicitLocOpBuilder builder(op->getLoc(), reduction->op);
    if (Value result = combineInRegisters(builder, *reduction)) {
      IRRewriter(op).replaceOp(op, result);
      continue;
    }
    Operation *table = SymbolTable::getNearestSymbolTable(op);
    SmallVector<Value> buffers;
    for (Value input : llvm::drop_end(reduction->operands))
      buffers.push_back(spillInput(builder, input, symbols.getSymbolTable(table)));
    buffers.push_back(spill(builder, reduction->operands.back()));
    TypeRange types = ValueRange(buffers).getTypes();
    func::FuncOp &reducer = reducers[{table, op->getAttrDictionary(), builder.getTupleType(types)}];
    if (!reducer)
      symbols.getSymbolTable(table).insert(reducer = makeReducer(*reduction, types));
    func::CallOp::create(builder, reducer, buffers);

    auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
    Indices origin(vector ? vector.getRank() : 0, arith::ConstantIndexOp::create(builder, 0));
    Operation *result = vector ? vector::TransferReadOp::create(builder, vector, buffers.back(),
                                                                origin, std::nullopt)
                                     .getOperation()
                               : memref::LoadOp::create(builder, buffers.back());
    reduction->op->replaceAllUsesWith(result);
    reduction->op->erase();
    for (Value operand : SetVector<Value>(llvm::from_range, reduction->operands))
      if (operand.use_empty() && operand.getDefiningOp<vector::TransferReadOp>())
        operand.getDefiningOp()->erase();
  }
}

void orderLoopsForSpeed(ModuleOp module) {
  for (auto op : collect<linalg::LinalgOp>(module)) {
    if (op.getNumReductionLoops() == 0 || op.getNumDpsInits() != 1 || !op.hasPureBufferSemantics())
      continue;
    ArrayRef<AffineExpr> output = op.getMatchingIndexingMap(op.getDpsInitOperand(0)).getResults();
    auto row = output.empty() ? AffineDimExpr(nullptr) : dyn_cast<AffineDimExpr>(output.back());
    if (!row || row.getPosition() + 1 == op.getNumLoops() ||
        op.getIteratorTypesArray()[row.getPosition()] != utils::IteratorType::parallel)
      continue;
    if (llvm::any_of(op.getDpsInputOperands(),
                     [&](OpOperand *input) { return jumpsAlong(op, input, row); }))
      continue;
    IRRewriter rewriter(op);
    auto order = llvm::to_vector(llvm::seq(op.getNumLoops()));
    std::rotate(&order[row.getPosition()], &order[row.getPosition()] + 1, order.end());
    FailureOr<linalg::GenericOp> generic = isa<linalg::GenericOp>(op)
                                               ? cast<linalg::GenericOp>(op)
                                               : linalg::generalizeNamedOp(rewriter, op);
    if (succeeded(generic))
      (void)linalg::interchangeGenericOp(rewriter, *generic, order);
  }
}

void outlineLayers(ModuleOp module) {
  constexpr size_t fewLayers = 16;
  SymbolTable symbols(module);
  for (auto parent : llvm::to_vector(module.getOps<func::FuncOp>())) {
    auto layers = llvm::to_vector(parent.getOps<linalg::LinalgOp>());
    if (layers.size() > fewLayers)
      for (Operation *layer : layers)
        outline(layer, symbols);
  }
}

void keepLayersRolled(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (!function.getName().starts_with(layerName) || function.isDeclaration())
      continue;
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    for (llvm::Loop *loop : loops.getLoopsInPreorder())
      loop->setLoopAlreadyUnrolled();
  }
}

void freeInLoops(ModuleOp module, ArrayRef<Operation *> allocations) {
  BufferViewFlowAnalysis aliases(module);
  for (Operation *allocation : allocations) {
    if (!allocation->getParentOfType<LoopLikeOpInterface>())
      continue;
    Block *block = allocation->getBlock();
    auto staysInside = [&](Operation *user) {
      return user != block->getTerminator() && block->findAncestorOpInBlock(*user) &&
             !isa<CallOpInterface, memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp>(user);
    };
    Value buffer = allocation->getResult(0);
    if (llvm::all_of(aliases.resolve(buffer),
                     [&](Value alias) { return llvm::all_of(alias.getUsers(), staysInside); })) {
      OpBuilder builder(block->getTerminator());
      memref::DeallocOp::create(builder, allocation->getLoc(), buffer);
    }
  }
}

void hoistStackBuffers(ModuleOp module) {
  for (auto buffer : collect<memref::AllocaOp>(module)) {
    if (buffer->getNumOperands() > 0)
      continue;
    Region *region = buffer->getParentRegion();
    while (isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::ExecuteRegionOp, scf::IndexSwitchOp,
               affine::AffineForOp, affine::AffineIfOp, memref::AllocaScopeOp, omp::LoopNestOp,
               omp::WsloopOp>(region->getParentOp()))
      region = region->getParentRegion();
    if (buffer->getBlock() != &region->front())
      buffer->moveBefore(&region->front().front());
  }
  // A scope may hold only one block, so loops in it could not become branches.
  for (auto scope : collect<memref::AllocaScopeOp>(module)) {
    IRRewriter rewriter(scope);
    Operation *exit = scope.getBodyRegion().front().getTerminator();
    rewriter.inlineBlockBefore(&scope.getBodyRegion().front(), scope);
    rewriter.replaceOp(scope, exit->getOperands());
    rewriter.eraseOp(exit);
  }
}

} // namespace tilescope
