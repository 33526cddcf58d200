#pragma once

#include "core/model/Layout.h"

namespace tilescope {

/// A graph about a step's IR, before it is placed. Ids are indices into its vectors.
struct Graph {
  enum class Mark : uint8_t { Plain, Faint, Anchor, Warning, Problem };
  static constexpr int32_t noGroup = -1;

  struct Node {
    std::string title;
    /// Smaller lines below the title.
    std::vector<std::string> details;
    Mark mark = Mark::Plain;
    /// What a click selects: a line of the printed IR, or 0, and a value, or empty.
    uint32_t printedLine = 0;
    std::string value;
    /// Shown on hover, and beside the graph once clicked.
    std::string explanation;
    int32_t group = noGroup;
    /// Drawn small in the node, coloured by its owners on `thumbnailAxis`.
    std::optional<Layout> thumbnail;
    std::string thumbnailAxis;
    /// Nodes that light up when this one is clicked, such as the chain back to its anchor.
    std::vector<uint32_t> chain;
    /// While the graph plays, the node is blank before this moment.
    uint32_t moment = 0;
    /// Whether it stands for a region that is folded.
    bool folded = false;
    TILESCOPE_FIELDS(title, details, mark, printedLine, value, explanation, folded,
                     NO_JSON(group, thumbnail, thumbnailAxis, chain, moment))
  };
  struct Edge {
    uint32_t from = 0, to = 0;
    std::string label;
    Mark mark = Mark::Plain;
    /// Dashed, and without a say in which node is above which, as a loop's back edge.
    bool loose = false;
    uint32_t moment = 0;
    TILESCOPE_FIELDS(from, to, label, mark, NO_JSON(loose, moment))
  };
  /// A box around nodes, such as a region.
  struct Group {
    std::string title;
    uint32_t printedLine = 0;
    int32_t parent = noGroup;
    TILESCOPE_FIELDS(title, printedLine, parent)
  };

  std::string title;
  /// What was left out, or why there are no nodes.
  std::string note;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  /// Parents come before their children.
  std::vector<Group> groups;
  /// What happens at moments 1, 2 and so on. With any, the graph gets a play control.
  std::vector<std::string> moments;
  TILESCOPE_FIELDS(title, note, nodes, edges, moments, NO_JSON(groups))
};

} // namespace tilescope
