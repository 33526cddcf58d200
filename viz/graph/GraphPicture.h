#pragma once

#include "viz/Picture.h"
#include "viz/graph/Placement.h"

namespace tilescope::viz {

/// The room that a node, an edge's label and a group's title need.
Size sizeOf(const Graph::Node &node);
Size labelSizeOf(const Graph::Edge &edge);
Size titleSizeOf(const Graph::Group &group);

class GraphPicture : public Picture {
public:
  /// The parts of its hits. The index is that of the node or the group.
  enum Part : uint8_t { Node, OpenButton, FoldButton };

  GraphPicture(Graph graph, Placement placement)
      : graph(std::move(graph)), placement(std::move(placement)) {}

  void draw(Scene &scene, const View &view) override;
  std::vector<Control> controls() const override;
  Hint explain(const Hit &hit, const View &view) override;
  void click(const Hit &hit, View &view) override;

  /// The node that best stands for a line of the printed IR and a value on it.
  std::optional<Hit> nodeAt(uint32_t printedLine, llvm::StringRef value) const;
  /// What happens at the moment that `view` shows, or nothing.
  std::string caption(const View &view) const;

  const Graph graph;

private:
  /// For each node, whether it is the one in focus or on its chain.
  std::vector<bool> litNodes(const View &view) const;
  void paintGroups(Scene &scene) const;
  void paintEdges(Scene &scene, const View &view, const std::vector<bool> &lit) const;
  void paintNode(Scene &scene, size_t index, bool lit, bool reached) const;

  Placement placement;
};

} // namespace tilescope::viz
