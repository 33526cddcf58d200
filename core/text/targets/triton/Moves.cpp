#include "core/text/targets/triton/Moves.h"

#include "core/base/Error.h"
#include "core/model/figures/Banks.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope::triton {

/// The outermost axis on which some element gains an owner, and how many do.
static std::pair<std::string, int64_t> farthestMove(const Layout &from, const Layout &to) {
  std::vector<std::string> names;
  for (const char *axis : {"block", "warp", "lane", "register"}) {
    names.emplace_back(axis);
    if (int64_t sent = from == to ? 0 : compareOwners(from, to, names).sent)
      return {axis, sent};
  }
  return {"", 0};
}

ConversionCost costOn(llvm::StringRef axis) {
  if (axis.empty())
    return ConversionCost::None;
  if (axis == "register")
    return ConversionCost::Thread;
  return axis == "lane" ? ConversionCost::Warp : ConversionCost::Shared;
}

ConversionCost costOf(const Tile &from, const Tile &to) {
  return costOn(farthestMove(from.layout, to.layout).first);
}

static ConflictSide sideOf(const Tile &tile, std::string role) {
  bool isAlias = tile.written == tile.shortName();
  return {.role = std::move(role),
          .brief = tile.written.size() < tile.attribute.size() && !isAlias ? tile.written
                                                                           : tile.attribute,
          .attribute = tile.attribute,
          .layout = tile.layout,
          .alias = isAlias ? tile.written : ""};
}

Conflict describeConversion(const Tile &from, const Tile &to, bool staged) {
  auto [axis, sent] = farthestMove(from.layout, to.layout);
  ConversionCost cost = costOn(axis);
  Conflict note{.note = true, .cause = ConflictCause::Conversion};
  // Where nothing moves, the warps show best that the two are alike.
  note.level = note.axis = axis.empty() ? "warp" : axis;
  OwnerChange change = compareOwners(from.layout, to.layout, {note.axis});
  note.elements = change.total;
  note.moved = axis.empty() ? 0 : change.changed;
  note.bytesCrossing = cost >= ConversionCost::Warp ? sent * from.elementBits / 8 : 0;
  note.sides = {sideOf(from, "Has"), sideOf(to, "Wants")};
  note.message =
      formatText("converting {0}{1} from {2} to {3} ", shapeText(from.shape),
                 from.shape.size() == 1 ? " elements" : "", from.shortName(), to.shortName());
  if (cost == ConversionCost::None)
    note.message += "costs nothing: every register has its element already";
  else
    note.message += formatText("moves data {0}: {1} of {2} elements go to another {3}",
                               costText(cost), sent, change.total, axis);
  if (staged && cost != ConversionCost::Shared)
    note.message += ". Triton has chosen to send it through shared memory all the same";
  return note;
}

std::optional<Conflict> describeBanks(const SharedLayoutFigure::Access &access,
                                      const Tile &registers, const Tile &memory) {
  BankConflicts conflicts(access, memory.layout, memory.elementBits);
  if (conflicts.most() == 0)
    return std::nullopt;
  const BankUse &use = conflicts.worst();
  Conflict note{.note = true, .cause = ConflictCause::Banks, .level = "bank", .axis = "lane"};
  note.elements = registers.bytes() * 8 / registers.elementBits;
  note.message = formatText("{0} between {1} and {2}", conflicts.countText(), registers.shortName(),
                            memory.shortName());
  if (!conflicts.certain()) {
    note.message += ". " + conflicts.lengthsText();
    return note;
  }
  note.message +=
      formatText(": {0} lanes at a time move {1} bytes each, and take {2} passes in place of one",
                 use.lanesPerTurn(), use.vectorBytes(), conflicts.most() + 1);
  if (!memory.shared->padded && use.collisions() != conflicts.most())
    note.message += formatText(". Triton's own, coarser counter gives {0}", use.collisions());
  return note;
}

/// One warp, each lane of which takes 16 bytes of a row.
static std::optional<Layout> walkOf(const Tile &memory, bool downColumn) {
  constexpr size_t laneBits = 5;
  const Layout &plain = memory.shared->plain;
  Bases registers, along, down;
  Indices position(plain.axes().size(), 0);
  size_t fast = SIZE_MAX;
  for (position.back() = 1; std::optional<Indices> basis = plain.elementAt(position);
       position.back() *= 2) {
    size_t dimension = llvm::find_if(*basis, [](int64_t step) { return step; }) - basis->begin();
    fast = fast == SIZE_MAX ? dimension : fast;
    if (dimension == fast && position.back() * memory.elementBits < 128)
      registers.push_back(*basis);
    else if (dimension < basis->size())
      (dimension == fast || !downColumn ? along : down).push_back(*basis);
  }
  Bases lanes = downColumn ? down : along;
  if (lanes.empty())
    return std::nullopt;
  lanes.resize(std::min(lanes.size(), laneBits));
  return llvm::expectedToOptional(
      Layout::linear(plain.shape(), {{"warp", {}}, {"lane", lanes}, {"register", registers}}));
}

SharedLayoutFigure sharedFigure(const Tile &memory,
                                std::vector<SharedLayoutFigure::Access> accesses) {
  if (std::optional<Layout> walk = walkOf(memory, true))
    accesses.push_back({"column", *walk});
  if (std::optional<Layout> walk = walkOf(memory, false))
    accesses.push_back({"row", *walk});
  return {memory.attribute,     memory.layout,
          memory.shared->plain, memory.shared->padded ? "padding" : "swizzle",
          memory.elementBits,   std::move(accesses)};
}

} // namespace tilescope::triton
