#include "core/engine/figures/Accumulators.h"
#include "core/engine/figures/LiveRanges.h"
#include "core/engine/targets/x86/Parts.h"
#include "core/model/figures/X86Figures.h"
#include "passes/common/Search.h"

#include "mlir/Dialect/AMX/AMXDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

namespace tilescope {
namespace {

AmxTileFigure::Tile describe(Type type, std::string value) {
  auto tile = cast<amx::TileType>(type);
  return {std::move(value), formatText("{0}", tile.getElementType()), tile.getShape().front(),
          tile.getShape().back(), tile.getElementType().getIntOrFloatBitWidth() / 8};
}

void addTile(Type type, const std::string &value, FigureSink &sink) {
  auto tileType = dyn_cast<amx::TileType>(type);
  if (!tileType)
    return;
  if (tileType.getShape().size() != 2)
    return sink.refuse(formatText("{0} is no AMX tile: a tile has two dimensions", type));
  AmxTileFigure::Tile tile = describe(type, value);
  if (tile.rows < 1 || tile.rows > AmxTileFigure::mostRows || tile.columns < 1 ||
      tile.columns > AmxTileFigure::rowBytes / tile.elementBytes)
    return sink.refuse(
        formatText("{0} does not fit an AMX tile, which holds 16 rows of 64 bytes", type));
  sink.add(AmxTileFigure{{tile}}, value.empty() ? "AMX tile" : "Tile " + value, Interest::Detail);
}

void addMultiply(Operation *op, FigureSink &sink) {
  AmxTileFigure figure;
  for (Value tile : op->getOperands())
    figure.tiles.push_back(describe(tile.getType(), sink.printed->nameOf(tile)));
  std::string intrinsic = cast<LLVM::OneToOneIntrinsicOpInterface>(op).getIntrinsicName();
  figure.instruction = StringRef(intrinsic).rsplit('.').first.rsplit('.').second;
  sink.add(figure, "Tile multiply", Interest::Central);
}

enum Role : uint32_t { Lhs, Rhs, Accumulator, Other };

Role roleOf(ArrayRef<Value> values) {
  for (Value value : values)
    for (OpOperand &use : value.getUses())
      if (OpOperand *sum = accumulatorOf(use.getOwner())) {
        if (&use == sum)
          return Accumulator;
        // The op takes A, B and C; its intrinsic takes three sizes, then C, A and B.
        unsigned lhs = isa<LLVM::CallIntrinsicOp>(use.getOwner()) ? 4 : 0;
        return use.getOperandNumber() == lhs ? Lhs : Rhs;
      }
  return Other;
}

void addLiveTiles(Operation *function, FigureSink &sink) {
  auto isTile = [](Type type) { return isa<amx::TileType, LLVM::LLVMX86AMXType>(type); };
  auto makesTile = [&](Operation *op) { return llvm::any_of(op->getResultTypes(), isTile); };
  if (!anyOp(function, makesTile))
    return;
  auto [figure, values] = findLiveRanges(function, *sink.printed, isTile);
  // Taking ranges in the order in which they start uses no more columns than are alive at once.
  std::vector<uint32_t> busyUntil;
  for (auto [range, members] : llvm::zip(figure.ranges, values)) {
    auto free = llvm::find_if(busyUntil, [&](uint32_t row) { return row < range.firstRow; });
    range.columns = {static_cast<uint32_t>(free - busyUntil.begin())};
    (free == busyUntil.end() ? busyUntil.emplace_back() : *free) = range.lastRow;
    range.category = roleOf(members);
  }
  for (LiveRangeFigure::Range &range : figure.ranges)
    if (range.columns.front() >= AmxTileFigure::registers)
      for (auto [index, other] : llvm::enumerate(figure.ranges))
        if (other.columns.front() < AmxTileFigure::registers && other.firstRow <= range.firstRow &&
            other.lastRow >= range.firstRow)
          range.forcedBy.push_back(index);
  for (int64_t index : llvm::seq(AmxTileFigure::registers))
    figure.registers.push_back(formatText("tmm{0}", index));
  figure.legend = {"A", "B", "C, the accumulator", "not multiplied"};
  figure.operands = Other;
  bool spills = busyUntil.size() > figure.registers.size();
  figure.summary =
      spills
          ? formatText("{0} tiles are alive at once, and AMX has 8 registers: the rest go through "
                       "the stack, 1 KB at a time.",
                       busyUntil.size())
          : formatText("At most {0} of the 8 tile registers are in use. LLVM numbers them in its "
                       "own way.",
                       busyUntil.size());
  sink.add(figure, "Live tiles", spills ? Interest::Problem : Interest::Normal);
}

void readOp(Operation *op, FigureSink &sink) {
  if (isa<amx::TileMulFOp, amx::TileMulIOp>(op))
    addMultiply(op, sink);
  else if (isa<FunctionOpInterface>(op))
    addLiveTiles(op, sink);
}

void readValue(Value value, FigureSink &sink) {
  if (isa<amx::TileType>(value.getType()))
    addTile(value.getType(), sink.printed->nameOf(value), sink);
}

void readType(Type type, FigureSink &sink) { addTile(type, "", sink); }

} // namespace

FigureReader amxTileReader() { return {.ofOp = readOp, .ofValue = readValue, .ofType = readType}; }

} // namespace tilescope
