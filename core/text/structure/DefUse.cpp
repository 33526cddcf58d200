#include "core/text/structure/DefUse.h"

#include "core/base/Error.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

#include <map>
#include <queue>
#include <set>

namespace tilescope {
namespace {

using Id = Structure::Id;
using Role = Structure::Role;
constexpr Id none = Structure::none;

/// Control flow with more ops than this starts folded.
constexpr size_t largestOpenRegion = 16;
constexpr size_t constantsShown = 3;

/// A function's whole graph, from which a neighbourhood is then cut.
class Builder {
public:
  Builder(const Structure &ir, const GraphWindow &window, Id center)
      : ir(ir), window(window), center(center) {}

  /// Nodes have only their links and lines; `describe` fills in those that are kept.
  struct Item {
    Id op = none, argument = none;
    int32_t group;
    uint32_t line;
    bool folded = false;
    std::vector<uint32_t> links;
  };
  struct Link {
    uint32_t from, to;
    bool loose;
    /// The value that flows, where the node at `from` does not say.
    llvm::StringRef label;
  };

  void build(Id scope) {
    addRegions(scope, Graph::noGroup);
    for (uint32_t item = 0; item < items.size(); ++item)
      connect(item);
  }

  Graph::Node describe(const Item &item, const Snapshot &text) const {
    Graph::Node node{.printedLine = item.line, .folded = item.folded};
    if (item.op == none) {
      const Structure::Value &argument = ir.values[item.argument];
      node.title = argument.shownName;
      node.value = argument.name;
      if (!argument.type.empty())
        node.details = {argument.type.str()};
      node.mark = Graph::Mark::Faint;
      node.explanation = withType(argument);
      return node;
    }
    const Structure::Op &op = ir.ops[item.op];
    node.title = op.name;
    node.mark = item.op == center ? Graph::Mark::Anchor : Graph::Mark::Plain;
    if (!op.results.empty()) {
      const Structure::Value &result = ir.values[op.results.front()];
      node.value = result.name;
      node.details.push_back(op.results.size() == 1 ? withType(result)
                                                    : formatText("{0} results", op.results.size()));
    }
    std::vector<std::string> constants;
    for (Id operand : op.operands)
      if (Id leaf = ir.definerOf(operand);
          constants.size() <= constantsShown && leaf != none && ir.ops[leaf].role == Role::Leaf)
        constants.emplace_back(constants.size() == constantsShown ? "…"
                               : ir.ops[leaf].constant.empty()    ? ir.values[operand].shownName
                                                                  : ir.ops[leaf].constant);
    if (!constants.empty())
      node.details.push_back("with " + llvm::join(constants, ", "));
    if (item.folded)
      node.details.push_back(formatText("{0} ops inside", ir.opsInside(item.op)));
    node.explanation = text.line(item.line).trim().take_front(400);
    return node;
  }

  const Structure &ir;
  std::vector<Item> items;
  std::vector<Link> links;
  std::vector<Graph::Group> groups;
  llvm::DenseMap<uint64_t, uint32_t> itemOfOp;

private:
  static std::string withType(const Structure::Value &value) {
    return (value.shownName + (value.type.empty() ? "" : " : ") + value.type).str();
  }

  bool isFolded(Id op) const {
    uint32_t line = ir.ops[op].line;
    if (llvm::is_contained(window.folded, line))
      return true;
    if (llvm::is_contained(window.opened, line) || ir.holds(op, center))
      return false;
    size_t most =
        op == center ? window.nodeLimit : std::max<size_t>(largestOpenRegion, window.nodeLimit / 4);
    return ir.ops[op].role != Role::ControlFlow || ir.opsInside(op) > most;
  }

  uint32_t add(Item item) {
    items.push_back(std::move(item));
    return items.size() - 1;
  }

  void addRegions(Id parent, int32_t group) {
    for (Id block : ir.ops[parent].blocks) {
      for (Id argument : ir.blocks[block].arguments)
        if (ir.values[argument].used)
          itemOfArgument[argument] = add({none, argument, group, ir.values[argument].line});
      for (Id op : ir.blocks[block].ops)
        addOp(op, group);
    }
  }

  void addOp(Id id, int32_t group) {
    const Structure::Op &op = ir.ops[id];
    if (id != center && (op.role == Role::IdleEnd || op.role == Role::Leaf))
      return;
    bool hasBody = !op.blocks.empty(), open = hasBody && !isFolded(id);
    if (open) {
      groups.push_back({op.name.str(), op.line, group});
      group = groups.size() - 1;
    }
    itemOfOp[id] = add({id, none, group, op.line, hasBody && !open});
    if (open)
      addRegions(id, group);
  }

  void link(uint32_t from, uint32_t to, bool loose, llvm::StringRef label = {}) {
    if (from == to || !linked.insert({from, to}).second)
      return;
    items[from].links.push_back(links.size());
    items[to].links.push_back(links.size());
    links.push_back({from, to, loose, label});
  }

  /// The terminators through which the results of an open op leave its regions.
  llvm::SmallVector<uint32_t> exitsOf(Id op) const {
    llvm::SmallVector<uint32_t> exits;
    const Structure::Ids &blocks = ir.ops[op].blocks;
    for (auto [index, block] : llvm::enumerate(blocks)) {
      bool endsRegion = index + 1 == blocks.size() || ir.blocks[blocks[index + 1]].isEntry;
      if (endsRegion && !ir.blocks[block].ops.empty())
        if (auto found = itemOfOp.find(ir.blocks[block].ops.back()); found != itemOfOp.end())
          exits.push_back(found->second);
    }
    return exits;
  }

  void linkUse(Id value, uint32_t user) {
    if (auto found = itemOfArgument.find(value); found != itemOfArgument.end())
      return link(found->second, user, false);
    Id op = ir.definerOf(value);
    auto definer = itemOfOp.find(op);
    if (definer == itemOfOp.end())
      return;
    llvm::StringRef name = ir.values[value].shownName;
    llvm::SmallVector<uint32_t> exits = exitsOf(op);
    for (uint32_t exit : exits)
      link(exit, user, false, name);
    if (exits.empty())
      link(definer->second, user, false, ir.ops[op].results.size() > 1 ? name : "");
  }

  void connectArgument(uint32_t index) {
    const Structure::Value &argument = ir.values[items[index].argument];
    const Structure::Block &block = ir.blocks[argument.block];
    if (auto head = itemOfOp.find(block.owner); head != itemOfOp.end() && block.isEntry) {
      link(head->second, index, false);
      if (argument.carried)
        for (uint32_t exit : exitsOf(block.owner))
          link(exit, index, true);
    }
    for (Id from : block.predecessors)
      if (auto branch = itemOfOp.find(from); branch != itemOfOp.end())
        link(branch->second, index, branch->second > index);
  }

  void connect(uint32_t index) {
    Id op = items[index].op;
    if (op == none)
      return connectArgument(index);
    for (Id user = op, end = items[index].folded ? ir.ops[op].end : op + 1; user < end; ++user)
      for (Id operand : ir.ops[user].operands)
        linkUse(operand, index);
  }

  const GraphWindow &window;
  Id center;
  llvm::DenseMap<Id, uint32_t> itemOfArgument;
  llvm::DenseSet<std::pair<uint32_t, uint32_t>> linked;
};

/// The `limit` items nearest to `start`. A step through a much-used value counts as a long one, so
/// that a chain of work is followed before everything that shares an argument. Of an unrolled fan
/// of like ops, only the nearest few are taken.
std::set<uint32_t> neighbourhood(const Builder &whole, uint32_t start, size_t limit) {
  std::set<uint32_t> kept;
  using Reach = std::tuple<double, int64_t, uint32_t>;
  std::priority_queue<Reach, std::vector<Reach>, std::greater<>> queue;
  queue.emplace(0, 0, start);
  for (uint32_t item = 0; whole.items.size() <= limit && item < whole.items.size(); ++item)
    kept.insert(item);
  while (!queue.empty() && kept.size() < limit) {
    auto [distance, apart, item] = queue.top();
    queue.pop();
    if (!kept.insert(item).second)
      continue;
    const std::vector<uint32_t> &links = whole.items[item].links;
    std::vector<std::pair<int64_t, uint32_t>> others;
    for (uint32_t id : links) {
      uint32_t other = whole.links[id].from == item ? whole.links[id].to : whole.links[id].from;
      others.emplace_back(std::abs(int64_t(other) - start), other);
    }
    llvm::sort(others);
    llvm::StringMap<size_t> alike;
    for (auto [offset, other] : others)
      if (Id op = whole.items[other].op;
          ++alike[op == none ? "" : whole.ir.ops[op].name] <= std::max<size_t>(4, limit / 15))
        queue.emplace(distance + 1 + links.size() / 4.0, offset, other);
  }
  return kept;
}

/// The group that stands for `group` of the whole graph, added with its parents at first use.
int32_t keepGroup(const Builder &whole, int32_t group, std::map<int32_t, int32_t> &kept,
                  Graph &graph) {
  if (group == Graph::noGroup)
    return group;
  if (auto found = kept.find(group); found != kept.end())
    return found->second;
  Graph::Group copy = whole.groups[group];
  copy.parent = keepGroup(whole, copy.parent, kept, graph);
  graph.groups.push_back(std::move(copy));
  return kept[group] = graph.groups.size() - 1;
}

} // namespace

Id functionAt(const Structure &ir, uint32_t line) {
  Id op = line ? ir.opAt(line) : none;
  // Text has its outermost op within one that stands for the file.
  if (op == none)
    op = ir.ops.size() > 1 && !ir.ops[0].line && ir.opsInside(1) + 2 == ir.ops.size() ? 1 : 0;
  for (Id around = op; around != none; around = ir.ops[around].parent)
    if (ir.ops[around].role == Role::Function && (around != op || ir.ops[op].results.empty()))
      return around;
  std::pair<size_t, Id> largest{0, op};
  for (Id each = op; each < ir.ops[op].end;) {
    bool isFunction = ir.ops[each].role == Role::Function;
    if (isFunction && ir.opsInside(each) > largest.first)
      largest = {ir.opsInside(each), each};
    bool isScript = each != op && ir.ops[each].hasAttribute("transform.with_named_sequence");
    each = isFunction || isScript ? ir.ops[each].end : each + 1;
  }
  Id parent = ir.ops[op].parent;
  bool isOutermost = parent == none || (!ir.ops[parent].line && ir.opsInside(op) > 0);
  return largest.first || isOutermost ? largest.second : parent;
}

Graph defUseGraph(const Structure &ir, const Snapshot &text, const GraphWindow &window) {
  Id center = window.line ? ir.opAt(window.line) : none, scope = functionAt(ir, window.line);
  Builder whole(ir, window, center);
  whole.build(scope);

  Graph graph;
  const Structure::Op &function = ir.ops[scope];
  graph.title = function.symbol.empty() ? function.name.str() : "@" + function.symbol.str();
  if (whole.items.empty()) {
    graph.note = "It has no ops that use or define a value.";
    return graph;
  }
  while (center != none && !whole.itemOfOp.contains(center))
    center = ir.ops[center].parent;
  uint32_t start = center == none ? whole.items.size() - 1 : whole.itemOfOp[center];
  std::set<uint32_t> kept = neighbourhood(whole, start, window.nodeLimit);
  if (kept.size() < whole.items.size())
    graph.note = formatText("The {0} nodes nearest to printed line {1}, of {2}.", kept.size(),
                            whole.items[start].line, whole.items.size());

  llvm::DenseMap<uint32_t, uint32_t> nodeOf;
  std::map<int32_t, int32_t> groups;
  for (uint32_t item : kept) {
    nodeOf[item] = graph.nodes.size();
    graph.nodes.push_back(whole.describe(whole.items[item], text));
    graph.nodes.back().group = keepGroup(whole, whole.items[item].group, groups, graph);
  }
  std::vector<size_t> hidden(graph.nodes.size());
  for (const Builder::Link &link : whole.links) {
    auto from = nodeOf.find(link.from), to = nodeOf.find(link.to);
    if (from != nodeOf.end() && to != nodeOf.end())
      graph.edges.push_back(
          {from->second, to->second, link.label.str(), Graph::Mark::Plain, link.loose});
    else if (from != nodeOf.end() || to != nodeOf.end())
      ++hidden[(from != nodeOf.end() ? from : to)->second];
  }
  for (auto [node, count] : llvm::zip(graph.nodes, hidden))
    if (count)
      node.details.push_back(formatText("+{0} not shown", count));
  return graph;
}

} // namespace tilescope
