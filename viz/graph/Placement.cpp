#include "viz/graph/Placement.h"

#include "core/base/Error.h"
#include "core/base/Process.h"
#include "viz/graph/GraphPicture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Program.h"

#include <chrono>
#include <cmath>

namespace tilescope::viz {
namespace {

constexpr double pointsPerInch = 72;

/// The attributes of each part of a DOT file.
struct DotStyle {
  std::string header;
  std::function<std::string(const Graph::Node &)> node;
  std::function<std::string(const Graph::Edge &)> edge;
  /// Absent to leave the groups out.
  std::function<std::string(const Graph::Group &)> group;
};

std::string writeDot(const Graph &graph, const DotStyle &style) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "digraph {\n" << style.header << "\n";
  for (auto [index, node] : llvm::enumerate(graph.nodes))
    out << "n" << index << " [" << style.node(node) << "]\n";
  auto writeGroups = [&](auto &self, int32_t parent) -> void {
    for (auto [index, group] : llvm::enumerate(graph.groups)) {
      if (group.parent != parent)
        continue;
      out << "subgraph cluster" << index << " { graph [" << style.group(group) << "]";
      for (auto [id, node] : llvm::enumerate(graph.nodes))
        if (node.group == int32_t(index))
          out << " n" << id;
      out << "\n";
      self(self, index);
      out << "}\n";
    }
  };
  if (style.group)
    writeGroups(writeGroups, Graph::noGroup);
  for (auto [index, edge] : llvm::enumerate(graph.edges))
    out << "n" << edge.from << " -> n" << edge.to << " [id=" << index << " " << style.edge(edge)
        << (edge.loose ? " constraint=false style=dashed]\n" : "]\n");
  out << "}\n";
  return text;
}

/// A label that only takes up room. No text of the user's reaches `dot`, and it loads no fonts.
std::string blankLabel(Size size) {
  return formatText(R"(label=<<table border="0" fixedsize="true" width="{0}" height="{1}">)"
                    "<tr><td></td></tr></table>>",
                    int(std::ceil(size.width)), int(std::ceil(size.height)));
}

std::string dotToPlace(const Graph &graph, bool hasty) {
  bool large = graph.nodes.size() + graph.edges.size() > 300;
  DotStyle style{R"(graph [nodesep=0.22 ranksep=0.3 labeljust=l )"};
  const char *effort = large ? "mclimit=0.3 nslimit=2]" : "nslimit=20]";
  style.header +=
      hasty ? "splines=line mclimit=0.02 nslimit=0.1 nslimit1=1 searchsize=10]" : effort;
  style.header += R"( node [shape=box fixedsize=true label=""] edge [arrowhead=none])";
  style.node = [](const Graph::Node &node) {
    Size size = sizeOf(node);
    return formatText("width={0:F3} height={1:F3}", size.width / pointsPerInch,
                      size.height / pointsPerInch);
  };
  style.edge = [&](const Graph::Edge &edge) {
    return hasty || edge.label.empty() ? "" : blankLabel(labelSizeOf(edge));
  };
  if (!hasty)
    style.group = [](const Graph::Group &group) { return blankLabel(titleSizeOf(group)); };
  return writeDot(graph, style);
}

/// What `program` prints for `input`.
llvm::Expected<std::string> runDot(const std::string &program, llvm::StringRef input,
                                   double seconds, const std::atomic<bool> *cancelled) {
  auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  auto givesUp = [&] {
    return std::chrono::steady_clock::now() >= deadline || (cancelled && *cancelled);
  };
  std::optional<std::string> output;
  if (llvm::Error error = outputOf({program, "-Tjson0", "-y"}, input, givesUp).moveInto(output))
    return error;
  if (output)
    return std::move(*output);
  return makeError("Graphviz did not place the graph within {0:F1} s; ask for fewer nodes",
                   seconds);
}

/// The `x,y` pairs of an attribute.
std::vector<Point> pointsOf(const llvm::json::Object &object, llvm::StringRef key) {
  llvm::SmallVector<llvm::StringRef> numbers;
  llvm::SplitString(object.getString(key).value_or(""), numbers, ", ");
  std::vector<Point> points(numbers.size() / 2);
  for (auto [i, point] : llvm::enumerate(points)) {
    numbers[2 * i].getAsDouble(point.x);
    numbers[2 * i + 1].getAsDouble(point.y);
  }
  return points;
}

Rect boundsOf(const llvm::json::Object &object) {
  std::vector<Point> corners = pointsOf(object, "bb");
  corners.resize(2);
  auto [top, bottom] = std::minmax(corners[0].y, corners[1].y);
  return {corners[0].x, top, corners[1].x - corners[0].x, bottom - top};
}

llvm::Expected<Placement> readPlacement(const Graph &graph, llvm::StringRef text) {
  std::optional<llvm::json::Value> parsed = llvm::expectedToOptional(llvm::json::parse(text));
  const llvm::json::Object *root = parsed ? parsed->getAsObject() : nullptr;
  if (!root || !root->getArray("objects"))
    return makeError("Graphviz could not place the graph");
  Placement placement{{boundsOf(*root).width, boundsOf(*root).height}};
  placement.nodes.resize(graph.nodes.size());
  placement.groups.resize(graph.groups.size());
  placement.edges.resize(graph.edges.size());

  // Calls `take` for each object of a list whose `key` is `prefix` and a number below `count`.
  auto each = [&](const char *list, const char *key, const char *prefix, size_t count, auto take) {
    const llvm::json::Array none, *entries = root->getArray(list);
    for (const llvm::json::Value &entry : entries ? *entries : none)
      if (const llvm::json::Object *object = entry.getAsObject()) {
        llvm::StringRef name = object->getString(key).value_or("");
        if (size_t id = 0; name.consume_front(prefix) && !name.getAsInteger(10, id) && id < count)
          take(id, *object);
      }
  };
  each("objects", "name", "cluster", graph.groups.size(),
       [&](size_t id, const auto &object) { placement.groups[id] = boundsOf(object); });
  each("objects", "name", "n", graph.nodes.size(), [&](size_t id, const auto &object) {
    Size size = sizeOf(graph.nodes[id]);
    for (Point center : pointsOf(object, "pos"))
      placement.nodes[id] = {center.x - size.width / 2, center.y - size.height / 2, size.width,
                             size.height};
  });
  each("edges", "id", "", graph.edges.size(), [&](size_t id, const auto &object) {
    placement.edges[id].points = pointsOf(object, "pos");
    for (Point center : pointsOf(object, "lp"))
      placement.edges[id].label = center;
  });
  return placement;
}

std::string quoted(llvm::StringRef text) {
  std::string result = "\"";
  for (char c : llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text))
    if (c == '"' || c == '\\')
      result += {'\\', c};
    else if (c == '&')
      result += "&amp;";
    else if (c == '\n')
      result += "\\n";
    else
      result += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return result + "\"";
}

std::string dotAttributes(llvm::StringRef label, Graph::Mark mark) {
  constexpr const char *colors[] = {"black", "gray50", "darkgreen", "darkorange", "red"};
  // `dot` refuses a string of 16 KiB.
  return formatText("label={0} color={1}", quoted(label.take_front(2000)),
                    colors[static_cast<int>(mark)]);
}

} // namespace

llvm::Expected<Placement> placeGraph(const Graph &graph, double seconds,
                                     const std::atomic<bool> *cancelled) {
  if (graph.nodes.empty())
    return Placement();
  if (graph.nodes.size() > mostPlacedNodes)
    return makeError("the graph has {0} nodes; at most {1} are placed", graph.nodes.size(),
                     mostPlacedNodes);
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("dot");
  if (!program)
    return makeError("placing a graph needs Graphviz's dot, which is not on the PATH");
  auto attempt = [&](bool hasty, double limit) -> llvm::Expected<Placement> {
    llvm::Expected<std::string> output =
        runDot(*program, dotToPlace(graph, hasty), limit, cancelled);
    if (!output)
      return output.takeError();
    return readPlacement(graph, *output);
  };
  if (std::optional<Placement> careful = llvm::expectedToOptional(attempt(false, seconds / 4)))
    return *careful;
  return attempt(true, seconds * 3 / 4);
}

std::string toDot(const Graph &graph) {
  return writeDot(
      graph,
      {"graph [labelloc=t label=" + quoted(graph.title) + "] node [shape=box style=rounded]",
       [](const Graph::Node &node) {
         std::string label = node.title;
         for (const std::string &detail : node.details)
           label += "\n" + detail;
         return dotAttributes(label, node.mark);
       },
       [](const Graph::Edge &edge) { return dotAttributes(edge.label, edge.mark); },
       [](const Graph::Group &group) { return dotAttributes(group.title, Graph::Mark::Faint); }});
}

} // namespace tilescope::viz
