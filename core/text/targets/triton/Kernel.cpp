#include "core/text/targets/triton/Kernel.h"

#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "core/text/targets/triton/Moves.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace tilescope::triton {

using Id = Structure::Id;

const Tile *Kernel::tileOfType(llvm::StringRef type) {
  auto [entry, isNew] = tiles.try_emplace(type);
  if (isNew)
    entry->second = readTile(step.spelledOut(type), type);
  return entry->second ? &*entry->second : nullptr;
}

const Tile *Kernel::tileOfValue(Id id) {
  while (ir.values[id].type.empty() && ir.values[id].initial != Structure::none)
    id = ir.values[id].initial;
  const Structure::Value &value = ir.values[id];
  if (!value.type.empty() || ir.definerOf(id) == Structure::none)
    return tileOfType(value.type);
  // Without an arrow, Triton's ops give their results the shape and layout of the types stated.
  const Structure::Op &op = ir.ops[value.op];
  if (op.types.empty() || op.head.contains("->"))
    return nullptr;
  return tileOfType(op.types.size() == op.results.size() ? op.types[id - op.results.front()]
                                                         : op.types.back());
}

std::string Kernel::Move::problem() const {
  if (!from->problem.empty() || !to->problem.empty())
    return from->problem.empty() ? to->problem : from->problem;
  const Indices &whole = memory().shape, &part = registers().shape;
  bool fits =
      from->shared || to->shared ? llvm::equal(whole, part, std::greater_equal()) : whole == part;
  if (!fits)
    return formatText("the shapes {0} and {1} differ", shapeText(from->shape),
                      shapeText(to->shape));
  for (auto [first, extent, limit] : llvm::zip(origin, part, whole))
    if (first % extent || first > limit - extent)
      return formatText("a slice of {0} cannot begin at {1} of {2}", shapeText(part),
                        indicesText(origin), shapeText(whole));
  return "";
}

static llvm::StringRef attributeOf(const Structure::Op &op, llvm::StringRef key) {
  for (auto [name, value] : op.attributes)
    if (name == key)
      return value;
  return "";
}

/// The last `count` numbers of `array<i32: 0, 8>`, or else of the `[0, 8]` in the op's own syntax.
static std::optional<Indices> numbersOf(const Structure::Op &op, llvm::StringRef key,
                                        size_t count) {
  llvm::StringRef list = op.hasAttribute(key)
                             ? attributeOf(op, key).split(':').second.split('>').first
                             : op.head.split('[').second.split(']').first;
  std::optional<Indices> numbers = parseIndices(list.trim());
  if (!numbers || numbers->size() < count)
    return std::nullopt;
  return llvm::ArrayRef(*numbers).take_back(count).vec();
}

std::optional<Indices> Kernel::originOf(Id value, size_t rank) {
  constexpr int mostViews = 32;
  constexpr int64_t pastAnyTile = int64_t(1) << 32;
  Indices origin(rank, 0);
  // For each dimension of the slice, that of `value`.
  auto dimensions = llvm::to_vector(llvm::seq<size_t>(rank));
  for (int views = 0; views < mostViews; ++views) {
    if (const Tile *tile = tileOfValue(value); tile && !tile->sliced)
      return origin;
    if (ir.definerOf(value) == Structure::none || ir.ops[ir.definerOf(value)].operands.empty())
      return std::nullopt;
    const Structure::Op &view = ir.ops[ir.definerOf(value)];
    if (view.name.ends_with(".memdesc_subslice")) {
      std::optional<Indices> offsets = numbersOf(view, "offsets", rank);
      if (!offsets)
        return std::nullopt;
      for (auto [first, dimension] : llvm::zip(origin, dimensions))
        first += std::min((*offsets)[dimension], pastAnyTile);
    } else if (view.name.ends_with(".memdesc_trans")) {
      std::optional<Indices> order = numbersOf(view, "order", rank);
      if (!order || !std::ranges::is_permutation(*order, llvm::to_vector(llvm::seq<int64_t>(rank))))
        return std::nullopt;
      for (size_t &dimension : dimensions)
        dimension = (*order)[dimension];
    } else if (!view.name.ends_with(".memdesc_index")) {
      return std::nullopt;
    }
    value = view.operands.front();
  }
  return std::nullopt;
}

/// A copy from global memory moves 4, 8 or 16 bytes for each lane, as its pointers allow.
static std::pair<int64_t, int64_t> bytesOfCopy(const Structure::Op &op, int64_t elementBits) {
  constexpr int64_t least = 4, most = 16;
  uint32_t elements = 0;
  if (attributeOf(op, "contiguity").consumeInteger(10, elements) ||
      elements * elementBits < 8 * least)
    return {least, most};
  int64_t bytes = std::min<int64_t>(std::bit_floor(elements) * elementBits / 8, most);
  return {bytes, bytes};
}

std::optional<Kernel::Move> Kernel::moveOf(Id id) {
  const Structure::Op &op = ir.ops[id];
  bool accessesMemory =
      llvm::is_contained({"local_load", "local_store", "local_alloc", "async_copy_global_to_local"},
                         op.name.split('.').second);
  if (!converts(id) && !accessesMemory)
    return std::nullopt;
  // In the generic form, masks and tokens may follow the two.
  llvm::SmallVector<const Tile *> found;
  for (llvm::StringRef type : op.types)
    if (const Tile *tile = tileOfType(type))
      if (found.empty() || converts(id) ||
          isShared(tile->attribute) != isShared(found.front()->attribute))
        found.push_back(tile);
  if (found.size() < 2 || (converts(id) && (found[0]->shared || found[1]->shared)))
    return std::nullopt;
  Move move{found[0], found[1]};
  if (converts(id) || !move.problem().empty())
    return move;
  if (op.name.ends_with(".async_copy_global_to_local"))
    std::tie(move.leastBytes, move.mostBytes) = bytesOfCopy(op, move.memory().elementBits);
  if (size_t operand = move.from->shared ? 0 : 1;
      move.memory().sliced && operand < op.operands.size()) {
    std::optional<Indices> origin = originOf(op.operands[operand], move.memory().shape.size());
    move.origin = origin.value_or(Indices());
    move.adrift = !origin;
  }
  return move;
}

static Conflict unknownCost(ConflictCause cause, const std::string &reason) {
  return {.note = true,
          .cause = cause,
          .level = "unknown",
          .message = "its cost is unknown: " + reason};
}

std::optional<Conflict> Kernel::costOfOp(Id id) {
  if (llvm::is_contained(
          {"buffer_load_to_local", "local_load_packed_transposed", "local_gather", "local_scatter"},
          ir.ops[id].name.split('.').second))
    return unknownCost(ConflictCause::Rule,
                       "Tilescope does not model how its lanes meet the banks");
  std::optional<Move> move = moveOf(id);
  if (!move)
    return std::nullopt;
  bool staged = ir.ops[id].hasAttribute("allocation.offset");
  auto [entry, isNew] = notes.try_emplace({*move, staged});
  if (isNew && !move->problem().empty())
    entry->second = unknownCost(converts(id) ? ConflictCause::Conversion : ConflictCause::Rule,
                                move->problem());
  else if (isNew)
    entry->second = converts(id)
                        ? describeConversion(*move->from, *move->to, staged)
                        : describeBanks(accessOf(id, *move), move->registers(), move->memory());
  return entry->second;
}

std::optional<Conflict> Kernel::noteOn(Id id) {
  const Structure::Op &op = ir.ops[id];
  std::optional<Conflict> note = costOfOp(id);
  if (!note)
    return note;
  SourcePosition position = step.positionOf(id);
  note->message = (op.name + ": " + note->message).str();
  note->printedLine = op.line;
  note->line = position.line;
  note->file = position.file;
  if (!op.operands.empty())
    note->name = note->value = ir.values[op.operands.front()].name;
  if (note->sides.size() == 2 && !op.operands.empty()) {
    Id source = ir.values[op.operands.front()].op;
    for (auto [side, anchor] : llvm::zip(note->sides, std::array{source, id})) {
      SourcePosition place = step.positionOf(anchor);
      side.anchor = formatText("by {0} at {1}", ir.ops[anchor].name,
                               lineText(place.line, unlessInput(place.file)));
      side.anchorLine = place.line;
      side.anchorPrintedLine = ir.ops[anchor].line;
    }
  }
  return note;
}

std::optional<std::vector<Conflict>> Kernel::conflicts() {
  std::vector<Conflict> found;
  for (Id op = 0; op < ir.ops.size(); ++op)
    if (std::optional<Conflict> note = noteOn(op))
      found.push_back(std::move(*note));
  return found;
}

std::optional<TextLayouts::Conversions> Kernel::conversions() {
  auto isOnTiles = [](const Structure::Op &op) {
    return op.name.starts_with("tt.") || op.name.starts_with("ttg.");
  };
  if (llvm::none_of(ir.ops, isOnTiles))
    return std::nullopt;
  Conversions found;
  std::map<std::pair<const Tile *, const Tile *>, ConversionCost> costs;
  for (Id op = 0; op < ir.ops.size(); ++op) {
    if (!converts(op))
      continue;
    SourcePosition position = step.positionOf(op);
    Conversion conversion{ir.ops[op].line, unlessInput(position.file), position.line};
    if (std::optional<Move> move = moveOf(op)) {
      conversion.bytes = move->from->bytes();
      conversion.layouts = move->from->shortName() + " to " + move->to->shortName();
      if (move->problem().empty()) {
        auto [cost, isNew] = costs.try_emplace({move->from, move->to});
        conversion.cost = cost->second = isNew ? costOf(*move->from, *move->to) : cost->second;
      }
    }
    found.emplace_back(op, std::move(conversion));
  }
  return found;
}

SharedLayoutFigure::Access Kernel::accessOf(Id op, const Move &move) const {
  return {formatText("{0}, printed line {1}", ir.ops[op].name.split('.').second, ir.ops[op].line),
          move.registers().layout,
          move.origin,
          move.adrift,
          move.leastBytes,
          move.mostBytes};
}

FiguresOrError Kernel::ofProduct(Id id) {
  const Structure::Op &op = ir.ops[id];
  BlockDotFigure figure;
  for (llvm::StringRef type : {op.types[0], op.types[1], op.types.back()}) {
    const Tile *tile = tileOfType(type);
    if (tile && !tile->problem.empty())
      return makeError("{0}", tile->problem);
    if (!tile || (tile->shape.size() != 2 && tile->shape.size() != 3))
      return std::vector<Figure>();
    figure.operands.push_back(tile->layout);
  }
  const Indices &c = figure.operands[2].shape();
  Indices a = c, b = c;
  a.back() = b.end()[-2] = figure.operands[0].shape().back();
  if (figure.operands[0].shape() != a || figure.operands[1].shape() != b ||
      !figure.operands[2].axisNamed("lane"))
    return std::vector<Figure>();
  return std::vector{Figure::of(figure, op.name.str(), Interest::Central)};
}

FiguresOrError Kernel::ofOp(Id id) {
  const Structure::Op &op = ir.ops[id];
  if ((op.name == "tt.dot" || op.name.ends_with(".warp_group_dot")) && op.types.size() >= 3)
    return ofProduct(id);
  std::optional<Move> move = moveOf(id);
  if (!move)
    return std::vector<Figure>();
  if (!move->problem().empty())
    return makeError("{0}", move->problem());
  if (!converts(id))
    return std::vector{Figure::of(sharedFigure(move->memory(), {accessOf(id, *move)}),
                                  "Banks of " + op.name.split('.').second.str())};
  Conflict note = noteOn(id).value_or(Conflict());
  return std::vector{Figure::of(ConflictFigure{note}, "Conversion of " + note.value)};
}

FiguresOrError Kernel::ofValue(Id value) {
  constexpr size_t mostAccesses = 16;
  const Tile *tile = tileOfValue(value);
  if (!tile)
    return std::vector<Figure>();
  if (!tile->problem.empty())
    return makeError("{0}", tile->problem);
  std::string title = formatText("Layout of {0}: {1}", ir.values[value].name, tile->shortName());
  if (!tile->shared)
    return std::vector{Figure::of(ThreadLayoutFigure{tile->attribute, tile->layout}, title)};
  auto keyOf = [](const Tile &memory) {
    return formatText("{0} {1} {2}", memory.attribute, shapeText(memory.shape), memory.elementBits);
  };
  if (!accesses) {
    accesses.emplace();
    for (Id op = 0; op < ir.ops.size(); ++op) {
      std::optional<Move> move = converts(op) ? std::nullopt : moveOf(op);
      if (!move || !move->problem().empty())
        continue;
      auto &known = (*accesses)[keyOf(move->memory())];
      SharedLayoutFigure::Access access = accessOf(op, *move);
      auto isIt = [&](SharedLayoutFigure::Access each) {
        each.title = access.title;
        return each == access;
      };
      if (known.size() < mostAccesses && llvm::none_of(known, isIt))
        known.push_back(std::move(access));
    }
  }
  return std::vector{Figure::of(sharedFigure(*tile, (*accesses)[keyOf(*tile)]), title)};
}

} // namespace tilescope::triton
