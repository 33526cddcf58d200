#pragma once

#include "viz/Scene.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace tilescope::viz {

/// A drawing, as the numbers of its shapes in a pool.
using Frame = std::vector<uint32_t>;

/// Keeps each shape of many drawings once.
class ShapePool {
public:
  Frame add(const Scene &scene);
  /// Each shape as SVG that follows the reader's theme.
  llvm::ArrayRef<std::string> shapes() const { return svg; }

private:
  llvm::StringMap<uint32_t> numbers;
  std::vector<std::string> svg;
};

/// Says frames by how they differ from one.
class FrameCoder {
public:
  explicit FrameCoder(Frame base = {});

  /// Pairs of a start and a count. A start from 0 up is a place in the base; a negative one, `~n`,
  /// is the pool's shape `n`.
  std::vector<int64_t> runsOf(const Frame &frame) const;

private:
  Frame base;
  llvm::DenseMap<uint32_t, uint32_t> places;
};

} // namespace tilescope::viz
