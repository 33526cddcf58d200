#pragma once

#include "core/model/Graph.h"
#include "viz/Scene.h"

#include <atomic>

namespace tilescope::viz {

/// Where a graph's nodes, edges and groups lie, in the graph's order.
struct Placement {
  struct Route {
    /// As a curved `Path` takes them, ending at the tip of the arrow.
    std::vector<Point> points;
    std::optional<Point> label;
  };
  Size size;
  std::vector<Rect> nodes, groups;
  std::vector<Route> edges;
};

constexpr size_t mostPlacedNodes = 2000;

/// Runs Graphviz's `dot` in a process that cannot outlive this call. A graph that takes more than a
/// quarter of `seconds` is placed again with less care. Any thread may set `cancelled`.
llvm::Expected<Placement> placeGraph(const Graph &graph, double seconds = 12,
                                     const std::atomic<bool> *cancelled = nullptr);

/// The graph with its labels, for other tools.
std::string toDot(const Graph &graph);

} // namespace tilescope::viz
