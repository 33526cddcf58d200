// A frame of the Layout pane while the pointer moves, on a large tensor against a small one.
#include "core/model/figures/Packing.h"
#include "test/bench/Bench.h"
#include "viz/Viewer.h"

namespace tilescope {
namespace {

llvm::Expected<double> secondsPerFrame(int64_t side, double zoom) {
  llvm::Expected<PackFigure> figure =
      parsePackFigure("outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [32, 32]; "
                      "inner_dims_pos = [2] inner_tiles = [2] : bf16",
                      {side, side});
  if (!figure)
    return figure.takeError();
  viz::Viewer viewer(llvm::cantFail(viz::makePicture(Figure::of(*figure, ""))));
  viz::Size window{900, 800};
  viz::Point corner = viewer.toWindow(viewer.frame(window).areas().front().rect.corner());
  viewer.zoomBy(zoom, corner + viz::Point{100, 100});
  viewer.frame(window);

  constexpr int frames = 40;
  int explained = 0;
  double seconds = secondsOf([&] {
    for (int frame = 0; frame < frames; ++frame) {
      // Far enough for another cell each time, since a frame without a change is not drawn.
      viewer.hover(corner + viz::Point{20.0 + frame % 2 * 150, 20.0 + frame * 4});
      explained += !viewer.frame(window).shapes().empty() && viewer.hint().element.size() == 2;
    }
  });
  if (explained != frames)
    return makeError("only {0} of {1} frames had an element under the pointer", explained, frames);
  return seconds / frames;
}

llvm::Error measure() {
  for (auto [job, zoom] : {std::pair("layout frame, 4096x4096 whole", 1.0),
                           std::pair("layout frame, 4096x4096 at single cells", 1e6)}) {
    Row row{.job = job, .peer = "ours at 64x64", .target = 0.5};
    if (llvm::Error error = interleave(
            row, 7, [&] { return secondsPerFrame(4096, zoom); },
            [&] { return secondsPerFrame(64, zoom); }))
      return error;
    printRow(row);
  }
  return llvm::Error::success();
}

Registered<Benchmark> registration({"layout", measure});

} // namespace
} // namespace tilescope
