#include "core/text/targets/triton/Kernel.h"

#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "core/text/targets/triton/Moves.h"

#include "llvm/ADT/STLExtras.h"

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
  return fits ? ""
              : formatText("the shapes {0} and {1} differ", shapeText(from->shape),
                           shapeText(to->shape));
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
  return Move{found[0], found[1]};
}

std::optional<Conflict> Kernel::noteOn(Id id) {
  std::optional<Move> move = moveOf(id);
  if (!move)
    return std::nullopt;
  const Structure::Op &op = ir.ops[id];
  bool staged = op.hasAttribute("allocation.offset");
  auto [entry, isNew] = notes.try_emplace({move->from, move->to, staged});
  if (isNew && !move->problem().empty())
    entry->second = {.note = true,
                     .cause = converts(id) ? ConflictCause::Conversion : ConflictCause::Rule,
                     .message = "its cost is unknown: " + move->problem()};
  else if (isNew)
    entry->second = converts(id) ? describeConversion(*move->from, *move->to, staged)
                                 : describeBanks(move->registers(), move->memory());
  std::optional<Conflict> note = entry->second;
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
          move.registers().layout};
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
      auto isIt = [&](const auto &each) { return each.registers == move->registers().layout; };
      if (known.size() < mostAccesses && llvm::none_of(known, isIt))
        known.push_back(accessOf(op, *move));
    }
  }
  return std::vector{Figure::of(sharedFigure(*tile, (*accesses)[keyOf(*tile)]), title)};
}

} // namespace tilescope::triton
