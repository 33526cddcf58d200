#include "app/cli/TrafficOutput.h"

#include "app/cli/Terminal.h"
#include "core/numerics/TileCountsText.h"
#include "core/numerics/TrafficText.h"

namespace tilescope {
namespace {

using Cells = std::vector<std::string>;

/// The first row is the heading. The first and the last column are text, and the others figures.
void printTable(llvm::ArrayRef<Cells> rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Cells &row : rows)
    for (auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, cell.size());
  for (const Cells &row : rows) {
    std::string line;
    for (auto [column, cell] : llvm::enumerate(row)) {
      std::string padding(widths[column] - cell.size(), ' ');
      line += (column == 0 || column + 1 == row.size() ? cell + padding : padding + cell) + "  ";
    }
    llvm::outs() << tinted(&row == rows.begin() ? Tint::Dim : Tint::Plain,
                           llvm::StringRef(line).rtrim())
                 << '\n';
  }
}

std::string useText(const LevelTraffic &level) {
  return level.misses ? shareText(level.lineUse()) : "-";
}

void addLevelTitles(Cells &row, size_t levels) {
  row.emplace_back("accesses");
  for (size_t level = 0; level < levels; ++level)
    row.insert(row.end(), {levelName(level) + " misses", "line use"});
}

void addLevels(Cells &row, llvm::ArrayRef<LevelTraffic> levels) {
  row.push_back(countText(levels.front().accesses));
  for (const LevelTraffic &level : levels)
    row.insert(row.end(), {countText(level.misses), useText(level)});
}

llvm::json::Object levelJson(const LevelTraffic &level) {
  return jsonFields(level, {{"line_use", orNull(level.misses > 0, level.lineUse())}});
}

} // namespace

void printTraffic(const StepTraffic &traffic) {
  std::vector<Cells> levels{{"level", "accesses", "misses", "line use", "cache"}};
  for (auto [index, level] : llvm::enumerate(traffic.levels))
    levels.push_back({levelName(index), countText(level.accesses), countText(level.misses),
                      useText(level), describe(traffic.caches[index])});
  printTable(levels);

  std::vector<Cells> buffers{{"buffer", "size"}};
  addLevelTitles(buffers.front(), traffic.levels.size());
  buffers.front().emplace_back();
  for (const BufferTraffic &buffer : traffic.buffers) {
    Cells &row = buffers.emplace_back(Cells{titleOf(buffer), bytesText(buffer.bytes)});
    addLevels(row, buffer.levels);
    row.push_back(buffer.madeFrom.empty() ? "" : "from " + buffer.madeFrom);
  }
  llvm::outs() << '\n';
  printTable(buffers);

  if (traffic.tiles.any())
    llvm::outs() << '\n';
  for (const CountLine &line : describe(TileCountsRequest::Answer{.counts = traffic.tiles}))
    llvm::outs() << formatText("{0,-16}{1,12}  {2}\n", line.title, line.count, line.detail);
}

void printSideBySide(const viz::TrafficChart &chart) {
  const StepTraffic &first = chart.steps.front().traffic;
  std::vector<Cells> rows{{"step"}};
  addLevelTitles(rows.front(), first.levels.size());
  rows.front().push_back(levelName(chart.level) + " misses against the first");
  for (const auto &[title, traffic] : chart.steps) {
    Cells &row = rows.emplace_back(Cells{title});
    addLevels(row, traffic.levels);
    row.push_back(
        comparedCount(traffic.levels[chart.level].misses, first.levels[chart.level].misses));
  }
  printTable(rows);
}

llvm::json::Object trafficJson(const StepTraffic &traffic) {
  llvm::json::Array levels, buffers;
  for (auto [level, cache] : llvm::zip(traffic.levels, traffic.caches))
    levels.push_back(jsonObject({{"cache", cache}}, levelJson(level)));
  for (const BufferTraffic &buffer : traffic.buffers) {
    llvm::json::Array own;
    for (const LevelTraffic &level : buffer.levels)
      own.push_back(levelJson(level));
    buffers.push_back(jsonFields(
        buffer, {{"role", orNull(buffer.role != MatrixRole::None, roleName(buffer.role))},
                 {"levels", std::move(own)}}));
  }
  return jsonFields(traffic, {{"levels", std::move(levels)}, {"buffers", std::move(buffers)}});
}

} // namespace tilescope
