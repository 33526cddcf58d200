// A node for each region, which is the values that ops join and that have one layout or slices of
// it, and a node for each op that moves data from one region to another.
#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "core/text/targets/triton/Kernel.h"
#include "core/text/targets/triton/Moves.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

#include <numeric>
#include <set>

namespace tilescope::triton {
namespace {

using Id = Structure::Id;
constexpr Id none = Structure::none;

class LayoutGraph {
public:
  LayoutGraph(Kernel &kernel, Id function)
      : kernel(kernel), ir(kernel.ir), function(function), regions(ir.values.size()) {}

  Graph build() && {
    for (Id op = function; op < ir.ops[function].end; ++op)
      join(op);
    for (Id value = 0; value < ir.values.size(); ++value)
      if (Id op = ir.values[value].op; op == function || ir.holds(function, op))
        addToRegion(value);
    for (Id op = function + 1; op < ir.ops[function].end; ++op)
      connect(op);
    for (auto &[leader, region] : found)
      describe(region);
    return std::move(graph);
  }

private:
  struct Region {
    uint32_t node = 0;
    size_t values = 0;
    /// Its largest tile.
    Id largest = none;
    /// The ops that call for its layout.
    llvm::SetVector<llvm::StringRef> anchors;
  };

  /// Joins those of `values` that have one layout.
  void joinAlike(llvm::ArrayRef<Id> values) {
    llvm::StringMap<Id> firsts;
    for (Id value : values)
      if (const Tile *tile = kernel.tileOfValue(value))
        regions.join(firsts.try_emplace(unsliced(tile->attribute), value).first->second, value);
  }

  bool leavesRegion(Id op) const {
    return ir.ops[op].name.ends_with(".yield") || ir.ops[op].name.ends_with(".condition");
  }

  void join(Id id) {
    const Structure::Op &op = ir.ops[id];
    Structure::Ids values = op.operands;
    if (!kernel.converts(id))
      llvm::append_range(values, op.results);
    if (leavesRegion(id))
      llvm::append_range(values, ir.ops[op.parent].results);
    for (Id each : op.blocks) {
      const Structure::Block &block = ir.blocks[each];
      if (block.isEntry && id != function)
        llvm::append_range(values, block.arguments);
      for (Id branch : block.predecessors)
        joinAlike(
            llvm::to_vector(llvm::concat<const Id>(ir.ops[branch].operands, block.arguments)));
    }
    joinAlike(values);
  }

  Region *regionOf(Id value) {
    auto region = found.find(regions.findLeader(value));
    return region == found.end() ? nullptr : &region->second;
  }

  void addToRegion(Id value) {
    const Tile *tile = kernel.tileOfValue(value);
    if (!tile)
      return;
    auto [entry, isNew] = found.try_emplace(regions.findLeader(value));
    Region &region = entry->second;
    if (isNew) {
      region.node = graph.nodes.size();
      graph.nodes.emplace_back();
    }
    ++region.values;
    auto elements = [](const Tile &each) { return each.bytes() / (each.elementBits / 8); };
    if (isNew || elements(*tile) > elements(*kernel.tileOfValue(region.largest)))
      region.largest = value;
  }

  void describe(const Region &region) {
    const Tile &tile = *kernel.tileOfValue(region.largest);
    const Structure::Value &value = ir.values[region.largest];
    Graph::Node &node = graph.nodes[region.node];
    node.title = tile.shortName();
    node.details = {formatText("{0} value{1}, up to {2}", region.values,
                               region.values > 1 ? "s" : "", shapeText(tile.shape))};
    if (tile.shared)
      node.details.emplace_back("in shared memory");
    if (!region.anchors.empty())
      node.details.push_back(llvm::join(region.anchors.getArrayRef().take_front(3), ", "));
    node.printedLine = value.line;
    node.value = value.name;
    node.mark = region.anchors.empty() ? Graph::Mark::Plain : Graph::Mark::Anchor;
    node.explanation = tile.problem.empty() ? tile.attribute : tile.problem;
    if (tile.problem.empty() && !tile.shared) {
      node.thumbnail = tile.layout;
      node.thumbnailAxis = "warp";
    }
  }

  /// In the colours of the chart of conversions, and of the picture of banks.
  static Graph::Mark markOf(const Conflict &note) {
    using enum Graph::Mark;
    constexpr Graph::Mark byCost[] = {Faint, Plain, Warning, Problem};
    if (note.sides.empty())
      return note.cause == ConflictCause::Banks ? Problem : Plain;
    return note.moved ? byCost[static_cast<size_t>(costOn(note.axis))] : Faint;
  }

  uint32_t addMove(Id id, const Conflict &note) {
    const Structure::Op &op = ir.ops[id];
    std::string what = note.cause == ConflictCause::Banks ? "bank conflicts" : "cost unknown";
    if (!note.sides.empty())
      what = note.moved ? costText(costOn(note.axis)) : "costs nothing";
    graph.nodes.push_back({.title = op.name.split('.').second.str(),
                           .details = {what, lineText(note.line, unlessInput(note.file))},
                           .mark = markOf(note),
                           .printedLine = op.line,
                           .explanation = note.message + "."});
    return graph.nodes.size() - 1;
  }

  void connect(Id id) {
    const Structure::Op &op = ir.ops[id];
    llvm::SetVector<Region *> sources, targets;
    for (Id operand : op.operands)
      if (Region *region = regionOf(operand))
        sources.insert(region);
    for (Id result : op.results)
      if (Region *region = regionOf(result))
        targets.insert(region);
    llvm::StringRef verb = op.name.split('.').second;
    if (verb.ends_with("dot") ||
        llvm::is_contained({"load", "store", "reduce", "buffer_load"}, verb))
      for (Region *region : targets.empty() ? sources : targets)
        region->anchors.insert(op.name);
    if (!op.blocks.empty() || leavesRegion(id) || verb.ends_with("br") || verb.ends_with("wait"))
      return;
    // A store into shared memory names its target as an operand.
    if (targets.empty() && sources.size() > 1 && kernel.tileOfValue(sources[1]->largest)->shared)
      targets.insert(sources[1]);
    if (!kernel.converts(id))
      sources.remove_if([&](Region *region) { return targets.contains(region); });
    if (sources.empty() || targets.empty())
      return;
    std::optional<Conflict> note = kernel.noteOn(id);
    for (Region *source : sources) {
      uint32_t from = source->node, to = targets.front()->node;
      if (!joined.emplace(from, to, verb).second && !kernel.converts(id))
        continue;
      if (!note) {
        graph.edges.push_back(
            {from, to, verb.starts_with("async_copy") ? "async_copy" : verb.str()});
        continue;
      }
      uint32_t move = addMove(id, *note);
      graph.edges.push_back({from, move});
      graph.edges.push_back({move, to});
    }
  }

  Kernel &kernel;
  const Structure &ir;
  Id function;
  llvm::IntEqClasses regions;
  /// By the value that stands for each.
  std::map<Id, Region> found;
  std::set<std::tuple<uint32_t, uint32_t, llvm::StringRef>> joined;
  Graph graph;
};

/// Keeps the nodes whose lines are nearest to the window's.
void cutDown(Graph &graph, const GraphWindow &window) {
  size_t whole = graph.nodes.size();
  if (whole <= window.nodeLimit)
    return;
  std::vector<uint32_t> order(whole), places(whole, none);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t node) {
    return std::abs(int64_t(graph.nodes[node].printedLine) - window.line);
  });
  std::vector<Graph::Node> kept;
  for (uint32_t node : llvm::ArrayRef(order).take_front(window.nodeLimit)) {
    places[node] = kept.size();
    kept.push_back(std::move(graph.nodes[node]));
  }
  graph.nodes = std::move(kept);
  for (Graph::Edge &edge : graph.edges)
    std::tie(edge.from, edge.to) = std::pair(places[edge.from], places[edge.to]);
  std::erase_if(graph.edges, [](const auto &edge) { return edge.from == none || edge.to == none; });
  graph.note = formatText("The {0} nodes nearest to printed line {1}, of {2}.", window.nodeLimit,
                          std::max(window.line, 1U), whole);
}

} // namespace

std::optional<Graph> Kernel::graph(const GraphWindow &window) {
  Id function = functionAt(ir, window.line);
  Graph result = LayoutGraph(*this, function).build();
  if (result.nodes.empty())
    return std::nullopt;
  llvm::StringRef symbol = ir.ops[function].symbol;
  result.title = symbol.empty() ? "Layouts" : "Layouts of @" + symbol.str();
  cutDown(result, window);
  return result;
}

} // namespace tilescope::triton
