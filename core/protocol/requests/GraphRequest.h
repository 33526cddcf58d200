#pragma once

#include "core/model/Graph.h"
#include "core/model/StepRef.h"

namespace tilescope {

struct GraphAnswer {
  /// The kinds of graph that this step has, the most telling first.
  std::vector<std::string> kinds;
  std::string kind;
  Graph graph;
  TILESCOPE_FIELDS(kinds, kind, JSON_INLINE(graph))
};

/// A graph of the IR around one op.
struct GraphRequest {
  static constexpr const char *name = "graph";
  using Answer = GraphAnswer;

  StepRef step;
  /// Where the step has no such kind, the most telling one is given.
  std::string kind;
  /// The op in the middle, or 0 to let the reader choose.
  uint32_t printedLine = 0;
  /// About how many nodes to give at most.
  uint32_t nodeLimit = 60;
  /// The printed lines of the ops whose regions the user has folded, and has opened.
  std::vector<uint32_t> folded, opened;
  /// Where not 0, a line of the user's file that stands in for `printedLine`.
  uint32_t line = 0;
  TILESCOPE_FIELDS(step, kind, printedLine, nodeLimit, folded, opened, line)
};

} // namespace tilescope
