// Reads `linalg.pack` and `linalg.unpack`, chains of them, and the contractions that they feed.
#include "core/base/Error.h"
#include "core/engine/figures/FigureReader.h"
#include "core/engine/figures/Padding.h"
#include "core/engine/targets/TargetHooks.h"
#include "core/model/figures/Packing.h"
#include "passes/common/Contraction.h"

#include "llvm/ADT/IntEqClasses.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tilescope {
namespace {

using namespace mlir;

/// An op between a tensor and its packed form, whichever way it goes.
struct Link {
  Value plain, packed, padding;
  SmallVector<int64_t> dimensions, outerOrder;
  SmallVector<OpFoldResult> tiles;
};

/// From the plain tensor to the most packed one.
using Links = SmallVector<Link, 2>;

ArrayRef<int64_t> shapeOf(Value value) { return cast<ShapedType>(value.getType()).getShape(); }

template <class Op>
Link linkOf(Op op, Value plain, Value packed, Value padding) {
  return {plain,
          packed,
          padding,
          llvm::to_vector(op.getInnerDimsPos()),
          llvm::to_vector(op.getOuterDimsPerm()),
          op.getMixedTiles()};
}

/// On buffers, the result is written to the destination.
Value written(Operation *op) { return op->getNumResults() ? op->getResult(0) : op->getOperand(1); }

std::optional<Link> packLink(Operation *op) {
  if (auto pack = dyn_cast_if_present<linalg::PackOp>(op))
    return linkOf(pack, pack.getSource(), written(op), pack.getPaddingValue());
  // VNNI needs no copy of A: its last dimension is only split.
  auto expand = dyn_cast_if_present<tensor::ExpandShapeOp>(op);
  if (!expand)
    return std::nullopt;
  RankedTensorType type = expand.getResultType();
  int64_t rank = expand.getSrcType().getRank();
  if (rank == 0 || type.getRank() != rank + 1 ||
      expand.getReassociationIndices().back().size() != 2 || !type.getElementType().isIntOrFloat())
    return std::nullopt;
  int64_t factor = type.getShape().back();
  if ((factor != 2 && factor != 4) || factor * type.getElementTypeBitWidth() != 32)
    return std::nullopt;
  return Link{expand.getSrc(), expand, {}, {rank - 1}, {}, {Builder(op).getIndexAttr(factor)}};
}

std::optional<Link> unpackLink(Operation *op) {
  if (auto unpack = dyn_cast_if_present<linalg::UnPackOp>(op))
    return linkOf(unpack, written(op), unpack.getSource(), {});
  return std::nullopt;
}

Links packsLeadingTo(Value packed) {
  Links links;
  for (std::optional<Link> link;
       links.size() < longestPackChain && (link = packLink(packed.getDefiningOp()));
       packed = link->plain)
    links.insert(links.begin(), *link);
  return links;
}

Links unpacksLeadingTo(Value plain) {
  Links links;
  for (std::optional<Link> link;
       links.size() < longestPackChain && (link = unpackLink(plain.getDefiningOp()));
       plain = link->packed)
    links.push_back(*link);
  return links;
}

/// The result of the run of ops of one kind that starts with a user of `value`.
Value lastOfRun(Value value, std::optional<Link> (*linkOfOp)(Operation *)) {
  for (size_t length = 0; length < longestPackChain; ++length) {
    auto next = llvm::find_if(value.getUses(), [&](OpOperand &use) {
      return use.getOperandNumber() == 0 && use.getOwner()->getNumResults() == 1 &&
             linkOfOp(use.getOwner());
    });
    if (next == value.use_end())
      break;
    value = next->getOwner()->getResult(0);
  }
  return value;
}

/// The extent of a dimension where the value's type, or a cast beside it, gives one.
std::optional<int64_t> knownExtent(Value value, size_t dimension) {
  SmallVector<Value> alike{value};
  if (auto castOp = value.getDefiningOp<tensor::CastOp>())
    alike.push_back(castOp.getSource());
  for (Operation *user : value.getUsers())
    if (isa<tensor::CastOp>(user))
      alike.push_back(user->getResult(0));
  for (Value each : alike)
    if (auto type = cast<ShapedType>(each.getType());
        type.hasRank() && !type.isDynamicDim(dimension))
      return type.getDimSize(dimension);
  return std::nullopt;
}

std::optional<int64_t> outerExtent(const Link &link, int64_t dimension) {
  bool permuted = !link.outerOrder.empty();
  return knownExtent(link.packed, permuted ? positionOf(dimension, link.outerOrder) : dimension);
}

Packing::Tile readTile(const Link &link, size_t place) {
  uint32_t dimension = link.dimensions[place];
  if (std::optional<int64_t> size = getConstantIntValue(link.tiles[place]))
    return {dimension, *size};
  if (std::optional<int64_t> size =
          vector::getConstantVscaleMultiplier(cast<Value>(link.tiles[place])))
    return {dimension, *size, /*scalable=*/true};
  if (std::optional<int64_t> size = knownExtent(link.packed, shapeOf(link.plain).size() + place))
    return {dimension, *size};
  std::optional<int64_t> extent = knownExtent(link.plain, dimension);
  std::optional<int64_t> outer = outerExtent(link, dimension);
  int64_t size = 4;
  if (extent && outer > 0)
    size = llvm::divideCeilSigned(*extent, *outer);
  else if (extent && !link.padding)
    size = std::gcd(*extent, size);
  return {dimension, size, false, /*dynamic=*/true};
}

Packing readPacking(const Link &link, const FigureSink &sink) {
  Packing packing{.name = sink.printed->nameOf(link.packed)};
  for (size_t place = 0; place < link.tiles.size(); ++place)
    packing.tiles.push_back(readTile(link, place));
  for (size_t place = 0; place < shapeOf(link.plain).size(); ++place)
    packing.outerOrder.push_back(link.outerOrder.empty() ? place : link.outerOrder[place]);
  return packing;
}

/// A tensor's extent, or where that is dynamic, one that shows a few blocks and their padding.
PackFigure::Dimension readExtent(Value plain, const Links &links, const PackChain &chain,
                                 uint32_t dimension, int64_t vscale) {
  if (std::optional<int64_t> extent = knownExtent(plain, dimension))
    return {"", *extent};
  if (links.empty())
    return {"", 16, true};
  std::optional<int64_t> outer = outerExtent(links.front(), dimension);
  for (const Packing::Tile &tile : chain.packings.front().tiles)
    if (int64_t size = tile.size * (tile.scalable ? vscale : 1); tile.dimension == dimension)
      return {"", outer.value_or(3) * size - (links.front().padding ? size / 4 : 0), true};
  return {"", outer.value_or(4), !outer};
}

PackChain readChain(Value plain, const Links &links, const FigureSink &sink) {
  Type element = getElementTypeOrSelf(plain);
  PackChain chain{.name = sink.printed->nameOf(plain), .elementType = formatText("{0}", element)};
  chain.elementBits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 0;
  llvm::append_range(chain.dimensions, llvm::seq<uint32_t>(shapeOf(plain).size()));
  for (const Link &link : links) {
    chain.packings.push_back(readPacking(link, sink));
    if (link.padding && chain.padding.empty())
      chain.padding = paddingText(link.padding, *sink.printed);
  }
  return chain;
}

Holder holderFor(const Program &program) {
  for (const TargetHooks &target : allTargetHooks())
    if (target.holderFor && target.holderFor(program) != Holder::None)
      return target.holderFor(program);
  return Holder::None;
}

PackFigure emptyFigure(const FigureSink &sink) {
  return {.vscale = sink.program.target.svlBits / 128, .holder = holderFor(sink.program)};
}

/// Which operand of a contraction `packed` is, once any further packs are done.
std::optional<uint32_t> operandFedBy(Value packed) {
  auto isContraction = [](Operation *op) {
    auto structured = dyn_cast_if_present<linalg::LinalgOp>(op);
    return structured && resemblesContraction(structured);
  };
  for (OpOperand &use : lastOfRun(packed, packLink).getUses())
    if (isContraction(use.getOwner()))
      return use.getOperandNumber();
  return isContraction(packed.getDefiningOp()) ? std::optional(2U) : std::nullopt;
}

void addChain(const Links &links, bool unpacks, FigureSink &sink) {
  if (links.empty())
    return;
  PackFigure figure = emptyFigure(sink);
  Value plain = links.front().plain;
  PackChain chain = readChain(plain, links, sink);
  for (uint32_t dimension : chain.dimensions) {
    figure.dimensions.push_back(readExtent(plain, links, chain, dimension, figure.vscale));
    figure.dimensions.back().name = std::to_string(dimension);
  }
  // Alone, a tensor does not say how it is loaded; VNNI is there for nothing else.
  if (!vnniFactor(chain))
    figure.holder = Holder::None;
  figure.chains = {chain};
  figure.feeds = operandFedBy(links.back().packed);
  if (llvm::Error error = levelsOf(figure, chain).takeError())
    return sink.refuse(llvm::toString(std::move(error)));
  const std::string &packed = chain.packings.back().name;
  sink.add(figure, unpacks ? formatText("Unpacking {0} into {1}", packed, chain.name)
                           : formatText("Packing {0} into {1}", chain.name, packed));
}

void readValue(Value value, FigureSink &sink) {
  if (!isa<RankedTensorType>(value.getType()))
    return;
  addChain(packsLeadingTo(value), false, sink);
  addChain(unpacksLeadingTo(value), true, sink);
  for (OpOperand &use : value.getUses()) {
    Operation *user = use.getOwner();
    if (use.getOperandNumber() != 0 || user->getNumResults() != 1)
      continue;
    if (packLink(user))
      addChain(packsLeadingTo(lastOfRun(user->getResult(0), packLink)), false, sink);
    if (unpackLink(user))
      addChain(unpacksLeadingTo(lastOfRun(user->getResult(0), unpackLink)), true, sink);
  }
}

/// Gives the figure a dimension for each group of loops that stem from one dimension of a plain
/// operand. False where the operands were not packed alike.
bool joinDimensions(linalg::LinalgOp op, const LoopRoles &roles, ArrayRef<Links> links,
                    PackFigure &figure) {
  llvm::IntEqClasses groups(op.getNumLoops());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (auto [chain, map] : llvm::zip(figure.chains, maps)) {
    std::vector<uint32_t> origins = originsOf(chain);
    for (auto [place, origin] : llvm::enumerate(origins))
      chain.dimensions[origin] = map.getDimPosition(place);
    for (auto [place, origin] : llvm::enumerate(origins))
      groups.join(chain.dimensions[origin], map.getDimPosition(place));
  }
  groups.compress();

  figure.dimensions.assign(groups.getNumClasses(), {"", 0, true});
  llvm::StringMap<int> uses;
  for (unsigned loop = 0; loop < op.getNumLoops(); ++loop) {
    std::string role = "k";
    for (auto [letter, loops] :
         {std::pair("m", &roles.m), std::pair("n", &roles.n), std::pair("b", &roles.batch)})
      if (llvm::is_contained(*loops, loop))
        role = letter;
    if (std::string &name = figure.dimensions[groups[loop]].name; name.empty())
      name = uses[role]++ ? role + std::to_string(uses[role]) : role;
  }
  for (auto [chain, path, operand] : llvm::zip(figure.chains, links, op->getOperands())) {
    llvm::SmallDenseSet<uint32_t> seen;
    for (auto [place, dimension] : llvm::enumerate(chain.dimensions)) {
      PackFigure::Dimension &joined = figure.dimensions[dimension = groups[dimension]];
      PackFigure::Dimension own = readExtent(path.empty() ? operand : path.front().plain, path,
                                             chain, place, figure.vscale);
      if (!seen.insert(dimension).second ||
          (!own.dynamic && !joined.dynamic && own.size != joined.size))
        return false;
      if (joined.dynamic && (!own.dynamic || joined.size == 0))
        joined = {joined.name, own.size, own.dynamic};
    }
  }
  return true;
}

bool addContraction(linalg::LinalgOp op, const LoopRoles &roles, ArrayRef<Links> links,
                    FigureSink &sink) {
  PackFigure figure = emptyFigure(sink);
  for (auto [place, path] : llvm::enumerate(links)) {
    figure.chains.push_back(
        readChain(path.empty() ? op->getOperand(place) : path.front().plain, path, sink));
    figure.chains.back().role = char('A' + place);
  }
  figure.sumOfProducts = linalg::isaContractionOpInterface(op);
  bool packed = llvm::any_of(links, [](const Links &path) { return !path.empty(); });
  if (!packed)
    figure.holder = Holder::None;
  if (!joinDimensions(op, roles, links, figure) ||
      llvm::any_of(figure.chains, [&](const PackChain &chain) {
        return llvm::errorToBool(levelsOf(figure, chain).takeError());
      }))
    return false;
  sink.add(figure,
           formatText("{0} × {1}{2}", figure.chains[0].name, figure.chains[1].name,
                      packed ? ", packed" : ""),
           packed ? Interest::Central : Interest::Detail);
  return true;
}

void readOp(Operation *op, FigureSink &sink) {
  if (op->getNumResults() == 0)
    for (auto [link, unpacks] : {std::pair(packLink(op), false), std::pair(unpackLink(op), true)})
      if (link)
        addChain({*link}, unpacks, sink);

  auto contraction = dyn_cast<linalg::LinalgOp>(op);
  if (!contraction || !resemblesContraction(contraction) ||
      !contraction.hasOnlyProjectedPermutations() ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType, MemRefType>))
    return;
  SmallVector<AffineMap> maps = contraction.getIndexingMapsArray();
  LoopRoles roles(maps[0], maps[1], maps[2]);
  if (roles.k.empty())
    return;
  SmallVector<Links, 3> links = llvm::map_to_vector<3>(op->getOperands(), packsLeadingTo);
  if (links[2].empty() && op->getNumResults() == 1 &&
      lastOfRun(op->getResult(0), unpackLink) != op->getResult(0))
    links[2] = unpacksLeadingTo(lastOfRun(op->getResult(0), unpackLink));
  if (!addContraction(contraction, roles, links, sink))
    addContraction(contraction, roles, {Links(), Links(), Links()}, sink);
}

/// `text` is the parameters of a `linalg.pack`, or of several with `;` between.
void readText(StringRef text, ArrayRef<int64_t> shape, FigureSink &sink) {
  if (!text.contains("inner_tiles"))
    return;
  llvm::Expected<PackFigure> figure = parsePackFigure(text, shape);
  if (!figure)
    return sink.refuse(llvm::toString(figure.takeError()));
  figure->vscale = sink.program.target.svlBits / 128;
  sink.add(*figure, "Packing " + shapeText(shape));
}

Registered<FigureReader> reader({.ofOp = readOp, .ofValue = readValue, .ofText = readText});

} // namespace
} // namespace tilescope
