#include "viz/export/Export.h"
#include "viz/report/ReportParts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/JSON.h"

namespace tilescope::viz {
namespace {

/// Past this many cells in a picture, hovering snaps to every second, fourth, ... one.
constexpr double hoveredCells = 24000;

void writeHint(llvm::json::OStream &json, const Hint &hint) {
  json.array([&] {
    json.value(llvm::json::isUTF8(hint.text) ? hint.text : llvm::json::fixUTF8(hint.text));
    for (const Hit &cell : hint.counterparts)
      if (cell.index.size() == 2)
        json.value({cell.part, cell.index[0], cell.index[1]});
  });
}

void writeCells(llvm::json::OStream &json, Picture &picture, const View &view, const HitArea &area,
                double budget) {
  const CellMap &map = *area.cells;
  int64_t down = 1, across = 1;
  while (double(map.rows) / down * map.columns / across > budget)
    (map.rows / down >= map.columns / across ? down : across) *= 2;
  json.attribute("part", area.hit.part);
  json.attribute("cell", {map.cell.width, map.cell.height});
  json.attribute("step", {across, down});
  json.attributeArray("hints", [&] {
    for (int64_t row = 0; row < map.rows; row += down)
      json.array([&] {
        for (int64_t column = 0; column < map.columns; column += across)
          writeHint(json, picture.explain({area.hit.part, {row, column}}, view));
      });
  });
}

} // namespace

void writePicture(llvm::raw_ostream &out, size_t id, Picture &picture) {
  View view = picture.initialView();
  Scene scene = drawWhole(picture, view, {900, 640});
  size_t grids =
      llvm::count_if(scene.areas(), [](const HitArea &area) { return area.cells.has_value(); });

  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.SetBuffered();
  llvm::json::OStream json(stream);
  json.array([&] {
    for (const HitArea &area : scene.areas())
      json.object([&] {
        json.attribute("rect", {area.rect.x, area.rect.y, area.rect.width, area.rect.height});
        if (area.cells)
          return writeCells(json, picture, view, area, hoveredCells / grids);
        json.attributeBegin("hint");
        writeHint(json, picture.explain(area.hit, view));
        json.attributeEnd();
      });
  });
  stream.flush();

  llvm::SmallVector<uint8_t, 0> packed;
  llvm::compression::zlib::compress(llvm::arrayRefFromStringRef(text), packed, /*Level=*/4);
  out << "<template id=\"picture-" << id << "\" data-areas=\"" << llvm::encodeBase64(packed)
      << "\">" << toSvg(scene, Theme::Light) << "</template>\n";
}

} // namespace tilescope::viz
