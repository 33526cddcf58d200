#include "core/engine/reduce/Extents.h"

#include "core/engine/reduce/Specimen.h"
#include "core/engine/reduce/Surgery.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"

using namespace mlir;

namespace tilescope {
namespace {

using Shapes = llvm::DenseMap<Value, SmallVector<int64_t>>;

ArrayRef<int64_t> shapeOf(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  return type && type.hasRank() ? type.getShape() : ArrayRef<int64_t>();
}

/// The value with fewer dimensions, the one with more, and which of those make each of the fewer.
struct Regrouping {
  Value narrow, wide;
  SmallVector<ReassociationIndices, 4> parts;
};

std::optional<Regrouping> regroupingOf(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<Regrouping>>(op)
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>([](auto each) {
        return Regrouping{each.getResult(), each.getSrc(), each.getReassociationIndices()};
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>([](auto each) {
        return Regrouping{each.getSrc(), each.getResult(), each.getReassociationIndices()};
      })
      .Default(std::nullopt);
}

ElementsAttr inShape(ElementsAttr elements, ArrayRef<int64_t> shape) {
  ShapedType type = elements.getShapedType().clone(shape);
  auto dense = dyn_cast<DenseElementsAttr>(elements);
  if (!dense)
    return DenseElementsAttr::get(type,
                                  Builder(type.getContext()).getOneAttr(type.getElementType()));
  if (dense.isSplat())
    return dense.resizeSplat(type);
  SmallVector<Attribute> values;
  for (int64_t offset : cornerOf(dense.getType().getShape(), shape))
    values.push_back(dense.getValues<Attribute>()[offset]);
  return DenseElementsAttr::get(type, values);
}

/// Renews the attributes that repeat the former shape of one of the op's values.
void followInAttributes(Operation *op, const Shapes &former) {
  SmallVector<Value> values(op->getResults());
  llvm::append_range(values, op->getOperands());
  auto valueShaped = [&](ArrayRef<int64_t> shape) {
    auto *found = llvm::find_if(values, [&](Value value) {
      return former.contains(value) && ArrayRef(former.at(value)) == shape;
    });
    return found == values.end() ? Value() : *found;
  };
  for (NamedAttribute attribute : op->getAttrDictionary()) {
    StringRef name = attribute.getName().strref();
    auto sizes = dyn_cast<DenseI64ArrayAttr>(attribute.getValue());
    auto elements = dyn_cast<ElementsAttr>(attribute.getValue());
    if (sizes && (name.contains("size") || name.contains("shape"))) {
      if (Value value = valueShaped(sizes))
        op->setAttr(name, DenseI64ArrayAttr::get(op->getContext(), shapeOf(value)));
    } else if (elements && op->hasTrait<OpTrait::ConstantLike>() && former.contains(values[0])) {
      op->setAttr(name, inShape(elements, shapeOf(values[0])));
    }
  }
}

/// Renews the types that an op computes from its operands', and the global that it reads.
void followInTypes(Operation *op) {
  if (auto read = dyn_cast<memref::GetGlobalOp>(op)) {
    auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(op, read.getNameAttr());
    global.setType(read.getType());
    if (auto contents = dyn_cast_or_null<ElementsAttr>(global.getInitialValueAttr()))
      global.setInitialValueAttr(inShape(contents, read.getType().getShape()));
  } else if (auto view = dyn_cast<memref::SubViewOp>(op)) {
    view.getResult().setType(memref::SubViewOp::inferRankReducedResultType(
        view.getType().getShape(), view.getSourceType(), view.getStaticOffsets(),
        view.getStaticSizes(), view.getStaticStrides()));
  } else if (auto shaped = dyn_cast<InferShapedTypeOpInterface>(op)) {
    SmallVector<ShapedTypeComponents> inferred;
    if (succeeded(shaped.inferReturnTypeComponents(
            op->getContext(), std::nullopt, op->getOperands(), op->getRawDictionaryAttrs(),
            op->getPropertiesStorage(), op->getRegions(), inferred)))
      for (auto [result, shape] : llvm::zip(op->getResults(), inferred))
        if (shape.hasRank() && ShapedType::isStaticShape(shape.getDims()))
          result.setType(cast<ShapedType>(result.getType()).clone(shape.getDims()));
  }
}

/// Takes the loop that runs along `dropped` dimensions out of a structured op.
void dropLoop(linalg::GenericOp generic, llvm::function_ref<bool(Value, size_t)> dropped) {
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  for (auto [map, operand] : llvm::zip(maps, generic->getOperands()))
    for (size_t dim = map.getNumResults(); dim-- > 0;)
      if (dropped(operand, dim))
        map = map.dropResult(static_cast<int64_t>(dim));
  llvm::SmallBitVector unused = getUnusedDimsBitVector(maps);
  SmallVector<Attribute> iterators;
  for (auto [loop, iterator] : llvm::enumerate(generic.getIteratorTypes()))
    if (!unused[loop])
      iterators.push_back(iterator);
  Builder builder(generic);
  generic.setIteratorTypesAttr(builder.getArrayAttr(iterators));
  generic.setIndexingMapsAttr(builder.getAffineMapArrayAttr(compressUnusedDims(maps)));
}

/// Takes the index into `dropped` dimensions out of a load or a store of one element.
void dropIndex(Operation *op, llvm::function_ref<bool(Value, size_t)> dropped) {
  bool isAffine = isa<affine::AffineLoadOp, affine::AffineStoreOp>(op);
  if (!isAffine && !isa<memref::LoadOp, memref::StoreOp, tensor::ExtractOp, tensor::InsertOp>(op))
    return;
  unsigned place = isa<affine::AffineStoreOp, memref::StoreOp, tensor::InsertOp>(op) ? 1 : 0;
  Value buffer = op->getOperand(place);
  for (size_t dim = shapeOf(buffer).size(); dim-- > 0;) {
    if (!dropped(buffer, dim))
      continue;
    if (!isAffine) {
      op->eraseOperand(place + 1 + dim);
      continue;
    }
    AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
    map = map.dropResult(static_cast<int64_t>(dim));
    SmallVector<Value> indices(op->getOperands().drop_front(place + 1));
    size_t former = indices.size();
    affine::canonicalizeMapAndOperands(&map, &indices);
    op->setOperands(place + 1, former, indices);
    op->setAttr("map", AffineMapAttr::get(map));
  }
}

} // namespace

Extents::Extents(ModuleOp module) : module(module) {
  unsigned axes = 0;
  auto number = [&](Value value) {
    if (size_t rank = shapeOf(value).size())
      firstAxis[value] = std::exchange(axes, axes + rank);
  };
  module.walk([&](Block *block) {
    llvm::for_each(block->getArguments(), number);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), number);
  });
  ties.grow(axes);
  llvm::DenseMap<Attribute, Value> globals;
  module.walk([&](Operation *op) {
    tieThrough(op);
    if (auto read = dyn_cast<memref::GetGlobalOp>(op))
      tieAll(read, globals.try_emplace(read.getNameAttr(), read).first->second);
  });
  ties.compress();
  extents.resize(ties.getNumClasses());
  for (auto [value, first] : firstAxis)
    for (auto [dim, extent] : llvm::enumerate(shapeOf(value)))
      extents[groupOf(value, dim)] = extent;
}

void Extents::tieAll(Value a, Value b) {
  for (auto [dim, extent, other] : llvm::zip(llvm::seq(shapeOf(a).size()), shapeOf(a), shapeOf(b)))
    if (extent == other)
      ties.join(firstAxis[a] + dim, firstAxis[b] + dim);
}

/// Where an op's rule is not known, values of one shape are tied in place, and others where they
/// happen to be equally long.
void Extents::tieEqual(ArrayRef<Value> values) {
  for (auto [index, a] : llvm::enumerate(values))
    for (Value b : values.take_front(index)) {
      if (shapeOf(a).size() == shapeOf(b).size() &&
          (shapeOf(a) == shapeOf(b) || !llvm::equal(shapeOf(a), llvm::reverse(shapeOf(b))))) {
        tieAll(a, b);
        continue;
      }
      for (auto [dim, extent] : llvm::enumerate(shapeOf(a)))
        for (auto [otherDim, other] : llvm::enumerate(shapeOf(b)))
          if (extent == other && extent > 1)
            ties.join(firstAxis[a] + dim, firstAxis[b] + otherDim);
    }
}

SmallVector<Value> Extents::shapedValuesOf(Operation *op) const {
  SmallVector<Value> values(op->getOperands());
  llvm::append_range(values, op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      llvm::append_range(values, block.getArguments());
      if (block.mightHaveTerminator())
        llvm::append_range(values, block.back().getOperands());
    }
  for (Block *successor : op->getSuccessors())
    llvm::append_range(values, successor->getArguments());
  llvm::erase_if(values, [&](Value value) { return !firstAxis.contains(value); });
  return values;
}

void Extents::tieThrough(Operation *op) {
  auto tiePairs = [&](ValueRange these, ValueRange those) {
    for (auto [a, b] : llvm::zip(these, those))
      tieAll(a, b);
  };
  if (auto structured = dyn_cast<IndexingMapOpInterface>(op)) {
    llvm::DenseMap<AffineExpr, unsigned> axisOfLoop;
    for (auto [map, operand] : llvm::zip(structured.getIndexingMapsArray(), op->getOperands()))
      for (auto [dim, index] : llvm::enumerate(map.getResults()))
        if (unsigned axis = firstAxis.lookup(operand) + dim; isa<AffineDimExpr>(index))
          ties.join(axis, axisOfLoop.try_emplace(index, axis).first->second);
    tiePairs(op->getResults(), op->getOperands().take_back(op->getNumResults()));
  } else if (auto call = dyn_cast<CallOpInterface>(op)) {
    Operation *callee = call.resolveCallable();
    if (std::optional<Function> function = callee ? Function::of(callee) : std::nullopt) {
      tiePairs(call.getArgOperands(), function->arguments());
      for (Operation *exit : function->returns())
        tiePairs(op->getResults(), exit->getOperands());
    }
  } else if (isa<linalg::PackOp, linalg::UnPackOp>(op)) {
    tiePairs(op->getResults(), op->getOperand(1));
  } else if (bool passesOn = op->hasTrait<OpTrait::IsTerminator>() && !op->hasSuccessors();
             !passesOn && !Function::of(op) && !regroupingOf(op)) {
    tieEqual(shapedValuesOf(op));
  }
}

void Extents::derive(Operation *op, std::map<unsigned, int64_t> &wanted) const {
  auto changes = [&](Value value, size_t dim) { return wanted.contains(groupOf(value, dim)); };
  auto extent = [&](Value value, size_t dim) {
    return changes(value, dim) ? wanted[groupOf(value, dim)] : shapeOf(value)[dim];
  };
  auto follow = [&](Value value, size_t dim, int64_t size) {
    if (shapeOf(value)[dim] > 0 && size > 0 && size != shapeOf(value)[dim])
      wanted.try_emplace(groupOf(value, dim), size);
  };
  auto followPacking = [&](auto packing, Value plain, Value packed) {
    SmallVector<int64_t> outer;
    for (size_t dim = 0; dim < shapeOf(plain).size(); ++dim)
      outer.push_back(extent(plain, dim));
    for (auto [dim, tile] : llvm::zip(packing.getInnerDimsPos(), packing.getStaticInnerTiles()))
      outer[dim] = tile > 0 && outer[dim] > 0 ? llvm::divideCeilSigned(outer[dim], tile) : 0;
    ArrayRef<int64_t> order = packing.getOuterDimsPerm();
    for (size_t dim = 0; dim < outer.size(); ++dim)
      follow(packed, dim, outer[order.empty() ? dim : order[dim]]);
  };

  if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
    SmallVector<AffineMap> maps = structured.getIndexingMapsArray();
    SmallVector<int64_t> last(structured.getNumLoops());
    bool loopsChange = false;
    for (auto [map, operand] : llvm::zip(maps, op->getOperands()))
      for (auto [dim, index] : llvm::enumerate(map.getResults()))
        if (auto loop = dyn_cast<AffineDimExpr>(index)) {
          last[loop.getPosition()] = std::max<int64_t>(extent(operand, dim), 1) - 1;
          loopsChange |= changes(operand, dim);
        }
    for (auto [map, operand] : llvm::zip(maps, op->getOperands()))
      for (auto [dim, index] : llvm::enumerate(map.getResults()))
        if (loopsChange && isa<AffineBinaryOpExpr>(index))
          follow(operand, dim, map.compose(last)[dim] + 1);
  } else if (auto pad = dyn_cast<tensor::PadOp>(op); pad && pad->getNumOperands() == 1) {
    for (auto [dim, low, high] : llvm::enumerate(pad.getStaticLow(), pad.getStaticHigh())) {
      follow(pad.getSource(), dim, extent(pad.getResult(), dim) - low - high);
      follow(pad.getResult(), dim, extent(pad.getSource(), dim) + low + high);
    }
  } else if (std::optional<Regrouping> regrouping = regroupingOf(op);
             regrouping && ShapedType::isStaticShape(shapeOf(regrouping->wide))) {
    for (auto [dim, parts] : llvm::enumerate(regrouping->parts)) {
      auto ofPart = [&](int64_t part) { return extent(regrouping->wide, part); };
      follow(regrouping->narrow, dim, llvm::product_of(llvm::map_range(parts, ofPart)));
    }
  } else if (auto pack = dyn_cast<linalg::PackOp>(op)) {
    followPacking(pack, pack.getSource(), pack.getDest());
  } else if (auto unpack = dyn_cast<linalg::UnPackOp>(op)) {
    followPacking(unpack, unpack.getDest(), unpack.getSource());
  }
}

void Extents::reshape(llvm::function_ref<SmallVector<int64_t>(Value)> wantedFor) {
  Shapes former;
  for (auto [value, first] : firstAxis)
    if (SmallVector<int64_t> shape = wantedFor(value); ArrayRef(shape) != shapeOf(value)) {
      former[value].assign(shapeOf(value).begin(), shapeOf(value).end());
      auto type = cast<ShapedType>(value.getType());
      // A plain layout has the rank of the shape that it was made for.
      if (auto buffer = dyn_cast<MemRefType>(type); buffer && buffer.getLayout().isIdentity())
        Value(value).setType(MemRefType::Builder(buffer).setLayout({}).setShape(shape));
      else
        Value(value).setType(type.cloneWith(shape, type.getElementType()));
    }
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    followInAttributes(op, former);
    followInTypes(op);
  });
  retypeFunctions(module);
}

void Extents::resize(std::map<unsigned, int64_t> wanted) {
  for (size_t known = 0; std::exchange(known, wanted.size()) < wanted.size();)
    module.walk([&](Operation *op) { derive(op, wanted); });
  reshape([&](Value value) {
    SmallVector<int64_t> shape(shapeOf(value));
    for (auto [dim, extent] : llvm::enumerate(shape))
      if (auto found = wanted.find(groupOf(value, dim)); found != wanted.end())
        extent = found->second;
    return shape;
  });
}

void Extents::drop(unsigned group) {
  auto dropped = [&](Value value, size_t dim) { return groupOf(value, dim) == group; };
  module.walk([&](Operation *op) {
    if (auto generic = dyn_cast<linalg::GenericOp>(op))
      dropLoop(generic, dropped);
    dropIndex(op, dropped);
  });
  reshape([&](Value value) {
    SmallVector<int64_t> shape;
    for (auto [dim, extent] : llvm::enumerate(shapeOf(value)))
      if (!dropped(value, dim))
        shape.push_back(extent);
    return shape;
  });
}

} // namespace tilescope
