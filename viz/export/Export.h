// Scenes as files. A scene is written whole, on the theme's background and with a margin.
#pragma once

#include "viz/Scene.h"

#include "llvm/Support/Error.h"

namespace tilescope::viz {

constexpr double exportMargin = 16;

/// `text` as valid UTF-8 without control characters, which no format can hold.
std::string printable(llvm::StringRef text);
/// `text` made safe for XML and HTML, in content and in quoted attributes.
std::string escapeMarkup(llvm::StringRef text);

/// In each format, `scale` says how much larger than life the scene is written.
std::string toSvg(const Scene &scene, Theme theme, double scale = 1);
/// One shape's elements for a web page, in colours that follow its `color-scheme`.
std::string toAdaptiveSvg(const Shape &shape);

/// With two pixels for each unit, or fewer where the image would be too large. Like `toPdf`, it
/// fails where the scene has text in a font that is missing.
llvm::Expected<std::string> toPng(const Scene &scene, Theme theme, double scale = 1);
/// One page, with a point for each unit, that carries its fonts.
llvm::Expected<std::string> toPdf(const Scene &scene, Theme theme, double scale = 1);

/// SVG, PNG or PDF, as the end of `path` says.
llvm::Expected<std::string> exportAs(llvm::StringRef path, const Scene &scene, Theme theme,
                                     double scale = 1);

/// Drawn in this room and written at this scale, a picture fills a 16:9 slide of 960 by 540 points,
/// and its sentences have 18 points.
constexpr double slideScale = 1.4;
constexpr Size slideRoom{960 / slideScale - 2 * exportMargin, 540 / slideScale - 2 * exportMargin};

} // namespace tilescope::viz
