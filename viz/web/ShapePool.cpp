#include "viz/web/ShapePool.h"

#include "viz/export/Export.h"

namespace tilescope::viz {
namespace {

/// Gives equal shapes equal bytes, far sooner than they could be written as SVG.
struct KeyWriter {
  void operator()(const Box &box) {
    add('b', box.rect, box.fill, box.stroke, box.strokeWidth, box.radius);
  }
  void operator()(const Path &path) {
    add('p', path.stroke, path.width, path.curved, path.dashed, path.arrow);
    for (Point point : path.points)
      add(point);
  }
  void operator()(const Text &text) {
    add('t', text.at, text.style.color, text.style.size, text.style.face, text.style.align);
    key += text.text;
  }
  void add(const auto &...values) {
    (key.append(reinterpret_cast<const char *>(&values), sizeof values), ...);
  }

  std::string key;
};

} // namespace

Frame ShapePool::add(const Scene &scene) {
  Frame frame;
  frame.reserve(scene.shapes().size());
  KeyWriter writer;
  for (const Shape &shape : scene.shapes()) {
    writer.key.clear();
    std::visit(writer, shape);
    auto [entry, isNew] = numbers.try_emplace(writer.key, svg.size());
    if (isNew)
      svg.push_back(toAdaptiveSvg(shape));
    frame.push_back(entry->second);
  }
  return frame;
}

FrameCoder::FrameCoder(Frame given) : base(std::move(given)) {
  for (auto [place, shape] : llvm::enumerate(base))
    places.try_emplace(shape, place);
}

std::vector<int64_t> FrameCoder::runsOf(const Frame &frame) const {
  std::vector<int64_t> runs;
  for (size_t at = 0; at < frame.size();) {
    auto found = places.find(frame[at]);
    bool inBase = found != places.end();
    auto goesOn = [&](size_t count) {
      if (!inBase)
        return frame[at + count] == frame[at] + count;
      return found->second + count < base.size() &&
             frame[at + count] == base[found->second + count];
    };
    size_t count = 1;
    while (at + count < frame.size() && goesOn(count))
      ++count;
    llvm::append_values(runs, inBase ? int64_t(found->second) : ~int64_t(frame[at]),
                        int64_t(count));
    at += count;
  }
  return runs;
}

} // namespace tilescope::viz
