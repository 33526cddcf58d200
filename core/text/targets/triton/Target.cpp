// Registers Triton as a text target, and reads the layouts that the user types.
#include "core/base/Error.h"
#include "core/text/targets/triton/Kernel.h"
#include "core/text/targets/triton/Moves.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::triton {

/// An attribute, a type, or two of either with an arrow between them.
static FiguresOrError readTyped(llvm::StringRef text, llvm::ArrayRef<int64_t> given) {
  std::vector<Tile> tiles;
  for (llvm::StringRef part : llvm::split(text, "->")) {
    part = part.trim();
    Indices shape = !given.empty()  ? given.vec()
                    : tiles.empty() ? exampleShape(part)
                                    : tiles[0].shape;
    std::optional<Tile> tile = part.starts_with("#") ? tileOf(part, shape) : readTile(part, part);
    if (!tile || tiles.size() == 2)
      return makeError("this is not a layout, a type that has one, or two with -> between");
    if (!tile->problem.empty())
      return makeError("{0}", tile->problem);
    tiles.push_back(std::move(*tile));
  }
  const Tile &first = tiles.front(), &last = tiles.back();
  if (first.shape != last.shape)
    return makeError("the shapes {0} and {1} differ", shapeText(first.shape),
                     shapeText(last.shape));
  if (tiles.size() == 1)
    return std::vector{
        first.shared ? Figure::of(sharedFigure(first, {}), "Layout")
                     : Figure::of(ThreadLayoutFigure{first.attribute, first.layout}, "Layout")};
  if (first.shared && last.shared)
    return makeError("one side of the arrow has to be in registers");
  if (first.shared)
    return std::vector{Figure::of(sharedFigure(first, {{"load", last.layout}}), "Banks")};
  if (last.shared)
    return std::vector{Figure::of(sharedFigure(last, {{"store", first.layout}}), "Banks")};
  return std::vector{Figure::of(ConflictFigure{describeConversion(first, last)}, "Conversion")};
}

static Registered<TextTarget>
    target({.project = "Triton",
            .opPrefix = "tt.",
            .layoutPrefixes = {"#ttg.", "#ttig.", "#triton_gpu.", "#triton_intel_gpu."},
            .conversion = "ttg.convert_layout",
            .products = {"tt.dot", "group_dot ", "mma.sync", "mma_async", "mma ", "mfma.", "wmma.",
                         "tcgen05.mma"},
            .stages = {"source", "ttir", "glir", "ttgir", "llir"},
            .read = [](const TextStep &step) -> std::unique_ptr<TextLayouts> {
              return std::make_unique<Kernel>(step);
            },
            .readTyped = readTyped});

} // namespace tilescope::triton
