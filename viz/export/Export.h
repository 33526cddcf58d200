// Scenes as files. A scene is written whole, on the theme's background and with a margin.
#pragma once

#include "viz/Scene.h"

#include "llvm/Support/Error.h"

namespace tilescope::viz {

constexpr double exportMargin = 16;

/// `text` made safe for XML and HTML, in content and in quoted attributes.
std::string escapeMarkup(llvm::StringRef text);

std::string toSvg(const Scene &scene, Theme theme);

/// Red, green and blue bytes, row by row.
struct Image {
  int width = 0, height = 0;
  std::vector<uint8_t> bytes;
};
/// With `scale` pixels for each unit, or fewer where the image would pass 64 million pixels.
Image rasterize(const Scene &scene, Theme theme, double scale = 2);
/// Fails where the scene has text in a font that is missing.
llvm::Expected<std::string> toPng(const Scene &scene, Theme theme);

/// SVG or PNG, as the end of `path` says.
llvm::Expected<std::string> exportAs(llvm::StringRef path, const Scene &scene, Theme theme);

} // namespace tilescope::viz
