// SME's tiles: where they lie, how large vectors split into them, how they are allocated, and what
// a function needs in order to use them.
#include "core/engine/figures/LiveRanges.h"
#include "core/engine/targets/sme/Parts.h"
#include "core/engine/targets/sme/aarch64/Requirements.h"
#include "core/model/figures/SmeFigures.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/ArmSME/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope {
namespace {

using aarch64::SmeInstruction;

/// How many tiles a value of `type` takes; 0 where it is not made of tiles.
int64_t tilesIn(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || !(arm_sme::isValidSMETileVectorType(vector) ||
                   arm_sme::isMultipleOfSMETileVectorType(vector)))
    return 0;
  return vector.getNumElements() /
         arm_sme::getSMETileTypeForElement(vector.getElementType()).getNumElements();
}

int64_t elementBytes(Type tile) { return cast<VectorType>(tile).getElementTypeBitWidth() / 8; }

std::optional<int64_t> tileIdOf(Operation *op) {
  auto id = op ? op->getAttrOfType<IntegerAttr>("tile_id") : nullptr;
  return id ? std::optional(id.getInt()) : std::nullopt;
}

std::optional<int64_t> tileIdOf(ValueRange values) {
  for (Value value : values) {
    if (std::optional<int64_t> id = tileIdOf(value.getDefiningOp()))
      return id;
    for (Operation *user : value.getUsers())
      if (std::optional<int64_t> id = tileIdOf(user))
        return id;
  }
  return std::nullopt;
}

bool spills(std::optional<int64_t> id) { return id && *id >= arm_sme::kInMemoryTileIdBase; }

void addZa(FigureSink &sink, int64_t bytes, std::optional<int64_t> id, Operation *op) {
  std::optional<SmeInstruction> instruction = op ? aarch64::instructionOf(op) : std::nullopt;
  ZaFigure figure{sink.program.target.svlBits, bytes, spills(id) ? std::nullopt : id};
  if (spills(id))
    figure.caption =
        "This tile spills: it lives in memory, and borrows the first tile for each op.";
  else if (!id && sink.printed)
    figure.caption = "This tile has no place in ZA yet.";
  std::string title =
      figure.tile ? zaTileName(bytes, *figure.tile) : formatText("ZA, {0}-bit", 8 * bytes);
  if (instruction && instruction->kind != SmeInstruction::Kind::Zero &&
      instruction->kind != SmeInstruction::Kind::OuterProduct) {
    figure.vertical = instruction->vertical;
    title += ": " + instruction->mnemonic;
    figure.caption += formatText(" It is accessed by {0}.", instruction->text());
  }
  sink.add(figure, title);
}

void addType(Type type, std::optional<int64_t> id, Operation *maker, FigureSink &sink) {
  if (tilesIn(type) == 0)
    return;
  int64_t bytes = elementBytes(type);
  ArrayRef<int64_t> shape = cast<VectorType>(type).getShape();
  if (tilesIn(type) > 1)
    sink.add(TileSplitFigure{sink.program.target.svlBits, bytes, shape[0] * bytes / 16,
                             shape[1] * bytes / 16, formatText("{0}", type)},
             formatText("[{0}]x[{1}] in tiles", shape[0], shape[1]));
  else
    addZa(sink, bytes, id, maker);
}

void addTranspose(Operation *op, FigureSink &sink) {
  if (op->getNumResults() != 1 || tilesIn(op->getResult(0).getType()) != 1)
    return;
  const PrintedModule &printed = *sink.printed;
  Value result = op->getResult(0);
  TileTransposeFigure figure{sink.program.target.svlBits, elementBytes(result.getType())};
  figure.loaded = printed.nameOf(result);
  figure.loadLine = printed.lineOf(op);
  auto read = dyn_cast<vector::TransferReadOp>(op);
  auto load = dyn_cast<arm_sme::TileLoadOp>(op);
  if (auto transpose = dyn_cast<vector::TransposeOp>(op);
      transpose && transpose.getPermutation()[0]) {
    figure.stored = printed.nameOf(transpose.getVector());
    figure.storeLine = figure.loadLine;
  } else if (read && read.getPermutationMap().isProjectedPermutation() &&
             read.getPermutationMap().getDimPosition(0) >
                 read.getPermutationMap().getDimPosition(1)) {
    figure.memory = printed.nameOf(read.getBase());
  } else if (load && load.getLayout() == arm_sme::TileSliceLayout::Vertical) {
    figure.memory = printed.nameOf(load.getBase());
    auto store = dyn_cast_or_null<arm_sme::TileStoreOp>(op->getPrevNode());
    if (store && store.getBase() == load.getBase() && store.getLayout() != load.getLayout()) {
      figure.stored = printed.nameOf(store.getValueToStore());
      figure.storeLine = printed.lineOf(store);
    }
  } else {
    return;
  }
  sink.add(figure, "Transpose " + figure.loaded,
           figure.stored.empty() ? Interest::Normal : Interest::Central);
}

/// Gives live ranges their columns: one for each of the smallest tiles that the function uses.
class AllocationChart {
public:
  explicit AllocationChart(LiveRanges live)
      : figure(std::move(live.figure)), values(std::move(live.values)) {
    for (ArrayRef<Value> members : values) {
      registers = std::max(registers, elementBytes(members.front().getType()));
      allocated = allocated && tileIdOf(members);
    }
    for (size_t index = 0; index < values.size(); ++index)
      place(index);
    describe();
  }

  LiveRangeFigure figure;
  /// Whether the IR says where each tile is. If not, each goes to the first tile that is free.
  bool allocated = true;
  int64_t spilled = 0;

private:
  using Range = LiveRangeFigure::Range;

  static bool overlap(const Range &a, const Range &b) {
    return a.firstRow <= b.lastRow && b.firstRow <= a.lastRow;
  }

  bool isFree(uint32_t column, const Range &range) {
    auto found = busyUntil.find(column);
    return found == busyUntil.end() || found->second < range.firstRow;
  }

  /// Tile t of e bytes covers the smaller tiles u for which u % e is t.
  std::vector<uint32_t> columnsOf(int64_t tile, int64_t bytes) const {
    std::vector<uint32_t> columns;
    for (int64_t column = tile; column < registers; column += bytes)
      columns.push_back(column);
    return columns;
  }

  std::optional<int64_t> firstFreeTile(const Range &range, int64_t bytes) {
    for (int64_t tile = 0; tile < bytes; ++tile)
      if (llvm::all_of(columnsOf(tile, bytes),
                       [&](uint32_t column) { return isFree(column, range); }))
        return tile;
    return std::nullopt;
  }

  void place(size_t index) {
    Range &range = figure.ranges[index];
    int64_t bytes = elementBytes(values[index].front().getType());
    std::optional<int64_t> tile = allocated ? tileIdOf(values[index]) : firstFreeTile(range, bytes);
    homes.emplace_back();
    if (tile && !spills(tile)) {
      range.columns = columnsOf(*tile, bytes);
      homes.back() = zaTileName(bytes, *tile);
      range.description += "\nin " + homes.back();
    } else {
      range.columns = {uint32_t(registers)};
      while (!isFree(range.columns[0], range))
        ++range.columns[0];
      range.category = 1;
      ++spilled;
    }
    for (uint32_t column : range.columns)
      busyUntil[column] = range.lastRow;
  }

  /// Names the ranges that are in ZA while `range` is not.
  std::string blame(Range &range) {
    constexpr size_t mostNamed = 16;
    SmallVector<std::string> names;
    for (auto [index, other] : llvm::enumerate(figure.ranges))
      if (!homes[index].empty() && overlap(range, other) && names.size() < mostNamed) {
        range.forcedBy.push_back(index);
        names.push_back(formatText("{0} ({1})", other.value, homes[index]));
      }
    return llvm::join(names, ", ");
  }

  void describe() {
    for (int64_t tile = 0; tile < registers; ++tile)
      figure.registers.push_back(zaTileName(registers, tile));
    figure.legend = {"in ZA", "spilled"};
    for (LiveRangeFigure::Row &row : figure.rows)
      if (size_t dialect = row.text.find("arm_sme."); dialect != std::string::npos)
        row.text.erase(dialect, StringRef("arm_sme.").size());
    std::string example;
    for (Range &range : figure.ranges) {
      if (range.category == 0)
        continue;
      std::string holders = blame(range);
      range.description += "\nspills, because ZA holds " + holders;
      if (example.empty())
        example = formatText(" {0} finds ZA taken by {1}.", range.value, holders);
    }
    if (!allocated)
      figure.summary = "A forecast, since tiles are not allocated yet. ";
    figure.summary += spilled == 0 ? "Every tile fits in ZA."
                      : spilled == 1
                          ? "1 tile spills to memory." + example
                          : formatText("{0} tiles spill to memory.{1}", spilled, example);
  }

  std::vector<SmallVector<Value>> values;
  int64_t registers = 1;
  std::map<uint32_t, uint32_t> busyUntil;
  /// For each range, its tile in ZA, or empty.
  std::vector<std::string> homes;
};

StringRef meaningOf(StringRef mode) {
  return llvm::StringSwitch<StringRef>(mode)
      .Case("streaming", "Its caller enters streaming mode, as part of the function's interface.")
      .Case("locally_streaming",
            "It enters streaming mode itself (smstart), and leaves it to return.")
      .Case("streaming_compatible", "It runs in whichever mode its caller is in.")
      .Case("new_za", "It turns ZA on, starts with it zeroed, and turns it off to return.")
      .Case("in_za", "It reads its caller's ZA.")
      .Case("out_za", "It leaves a result in its caller's ZA.")
      .Case("inout_za", "It reads and changes its caller's ZA.")
      .Case("preserves_za", "It shares its caller's ZA, and leaves it unchanged.")
      .Default("");
}

void addMode(FunctionOpInterface function, bool usesZa, FigureSink &sink) {
  auto rowsOf = [&](ArrayRef<aarch64::Need> needs) {
    std::vector<SmeModeFigure::Row> rows;
    for (const aarch64::Need &need : needs)
      rows.push_back({need.name, need.reason, sink.printed->lineOf(need.op)});
    return rows;
  };
  auto modeRow = [&](StringRef mode, StringRef without) -> SmeModeFigure::Row {
    if (!mode.empty())
      return {mode.str(), meaningOf(mode).str(), sink.printed->lineOf(function)};
    return {"off",
            usesZa ? "Its tile ops would trap; enable-arm-streaming sets the mode." : without.str(),
            sink.printed->lineOf(function), usesZa};
  };
  SmeModeFigure figure{
      "@" + function.getName().str(),
      modeRow(aarch64::streamingModeOf(function), "Its vectors have SVE's length."),
      modeRow(aarch64::zaModeOf(function), "It uses no tiles."),
      rowsOf(aarch64::featuresOf(function)), rowsOf(aarch64::abiRoutinesOf(function))};
  if (!figure.features.empty())
    sink.add(figure, "Modes of " + figure.function, Interest::Detail);
}

/// Whether `op` shows that its function's values do not stand one to one for tiles in ZA: before
/// they are split and unmasked, and after the conversion to intrinsics, which leaves dead ones.
bool obscuresTiles(Operation *op) {
  int64_t most = isa<vector::MaskOp>(op) ? 0 : 1;
  return op->getName().getStringRef().starts_with("arm_sme.intr.") ||
         llvm::any_of(op->getResultTypes(), [&](Type type) { return tilesIn(type) > most; });
}

void readFunction(FunctionOpInterface function, FigureSink &sink) {
  bool hasTiles = false, usesZa = false, obscured = false;
  function.walk([&](Operation *op) {
    hasTiles |= llvm::any_of(op->getResultTypes(), tilesIn);
    usesZa |= op->getName().getDialectNamespace() == "arm_sme" && aarch64::instructionOf(op);
    obscured |= obscuresTiles(op);
  });
  if (hasTiles && !obscured) {
    AllocationChart chart(findLiveRanges(
        function, *sink.printed, [](Type type) { return tilesIn(type) == 1; },
        llvm::IsaPred<arm_sme::LoadTileSliceOp, arm_sme::InsertTileSliceOp>));
    Interest interest = chart.allocated ? Interest::Central : Interest::Detail;
    sink.add(chart.figure, "Tile allocation", chart.spilled ? Interest::Problem : interest);
  }
  addMode(function, usesZa, sink);
}

void readOp(Operation *op, FigureSink &sink) {
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return readFunction(function, sink);
  addTranspose(op, sink);
  std::optional<SmeInstruction> instruction = aarch64::instructionOf(op);
  bool onTile = isa<arm_sme::ArmSMETileOpInterface>(op) || tileIdOf(op);
  if (instruction && onTile && llvm::none_of(op->getResultTypes(), tilesIn))
    addZa(sink, instruction->tileBytes, tileIdOf(op), op);
}

void readValue(Value value, FigureSink &sink) {
  // A block argument that is only passed on has no op to tell its place by.
  bool passedOn =
      isa<BlockArgument>(value) && llvm::all_of(value.getUsers(), llvm::IsaPred<BranchOpInterface>);
  if (tilesIn(value.getType()) && !passedOn)
    addType(value.getType(), tileIdOf(value), value.getDefiningOp(), sink);
}

void readType(Type type, FigureSink &sink) { addType(type, std::nullopt, nullptr, sink); }

} // namespace

FigureReader smeTileReader() { return {.ofOp = readOp, .ofValue = readValue, .ofType = readType}; }

} // namespace tilescope
