#include "core/model/figures/XeGpuFigures.h"
#include "viz/Thumbnail.h"

namespace tilescope::viz {

/// The outermost level that the attribute states.
static std::optional<Thumbnail> readXeLayout(const Figure &figure) {
  if (figure.kind != XeLayoutFigure::kind)
    return std::nullopt;
  std::optional<XeLayoutFigure> read =
      llvm::expectedToOptional(tryDecode<XeLayoutFigure>(figure.data));
  for (const char *axis : {"subgroup", "lane", "tile"})
    if (read && read->value.layout.axisNamed(axis))
      return thumbnailOf(read->value.layout, axis);
  return std::nullopt;
}

static Registered<ThumbnailKind> kind({{"#xegpu.layout", "#xegpu.slice"}, readXeLayout});

} // namespace tilescope::viz
