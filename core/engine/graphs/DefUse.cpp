// The def-use graph around one op, with constants written into their users and regions folded.
#include "core/base/Error.h"
#include "core/engine/graphs/GraphReader.h"
#include "core/model/Snapshot.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <queue>
#include <set>

namespace tilescope {
namespace {

using namespace mlir;

/// Control flow with more ops than this starts folded.
constexpr size_t largestOpenRegion = 16;
constexpr size_t constantsShown = 3;

size_t opsInside(Operation *op) {
  size_t count = 0;
  op->walk([&](Operation *) { ++count; });
  return count - 1;
}

/// A constant, or an op that is as good as one, such as `tensor.empty`.
bool isLeaf(Operation *op) {
  return op && op->getNumOperands() == 0 && op->getNumRegions() == 0 && op->getNumResults() == 1 &&
         isPure(op) &&
         (op->hasTrait<OpTrait::ConstantLike>() || !op->getResult(0).getType().isIndex());
}

bool isFunctionLike(Operation *op) {
  return op->getNumRegions() && op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !op->hasTrait<OpTrait::SymbolTable>();
}

/// The function around `op`, or else the largest one at or below it.
Operation *scopeOf(Operation *op) {
  for (Operation *around = op; around; around = around->getParentOp())
    if (isFunctionLike(around) && (around != op || !op->getNumResults()))
      return around;
  std::pair<size_t, Operation *> largest{0, op};
  op->walk<WalkOrder::PreOrder>([&](Operation *each) {
    if (each->hasAttr("transform.with_named_sequence") && each != op)
      return WalkResult::skip();
    if (!isFunctionLike(each))
      return WalkResult::advance();
    if (size_t size = opsInside(each); size > largest.first)
      largest = {size, each};
    return WalkResult::skip();
  });
  return largest.first || !op->getParentOp() ? largest.second : op->getParentOp();
}

/// A function's whole graph, from which a neighbourhood is then cut.
class Builder {
public:
  Builder(const PrintedModule &printed, const GraphRequest &request, Operation *center)
      : printed(printed), request(request), center(center) {}

  /// Nodes have only their links and lines; `describe` fills in those that are kept.
  struct Item {
    Operation *op = nullptr;
    BlockArgument argument;
    int32_t group;
    uint32_t line;
    bool folded = false;
    std::vector<uint32_t> links;
  };
  struct Link {
    uint32_t from, to;
    bool loose;
    /// Set where the node at `from` does not say which value flows.
    Value value;
  };

  void build(Operation *scope) {
    addRegions(scope, Graph::noGroup);
    for (uint32_t item = 0; item < items.size(); ++item)
      connect(item);
  }

  Graph::Node describe(const Item &item) const {
    Graph::Node node{.printedLine = item.line, .folded = item.folded};
    if (item.argument) {
      node.title = printed.nameOf(item.argument);
      node.value = printed.printedNameOf(item.argument);
      node.details = {formatText("{0}", item.argument.getType())};
      node.mark = Graph::Mark::Faint;
      node.explanation = node.title + " : " + node.details.front();
      return node;
    }
    Operation *op = item.op;
    node.title = op->getName().getStringRef();
    node.mark = op == center ? Graph::Mark::Anchor : Graph::Mark::Plain;
    if (op->getNumResults()) {
      Value result = op->getResult(0);
      node.value = printed.printedNameOf(result);
      node.details.push_back(op->getNumResults() == 1
                                 ? formatText("{0} : {1}", printed.nameOf(result), result.getType())
                                 : formatText("{0} results", op->getNumResults()));
    }
    std::vector<std::string> constants;
    for (Value operand : op->getOperands())
      if (constants.size() <= constantsShown && isLeaf(operand.getDefiningOp()))
        constants.push_back(constants.size() == constantsShown ? "…" : leafText(operand));
    if (!constants.empty())
      node.details.push_back("with " + llvm::join(constants, ", "));
    if (item.folded)
      node.details.push_back(formatText("{0} ops inside", opsInside(op)));
    node.explanation = lines.line(item.line).trim().take_front(400);
    return node;
  }

  std::vector<Item> items;
  std::vector<Link> links;
  std::vector<Graph::Group> groups;
  DenseMap<Operation *, uint32_t> itemOfOp;

private:
  std::string leafText(Value value) const {
    Attribute constant;
    if (!matchPattern(value, m_Constant(&constant)))
      return value.getDefiningOp()->getName().getStringRef().str();
    if (auto integer = dyn_cast<IntegerAttr>(constant))
      return llvm::toString(integer.getValue(), 10, integer.getValue().getBitWidth() > 1);
    if (auto real = dyn_cast<FloatAttr>(constant))
      return formatText("{0}", llvm::format("%g", real.getValueAsDouble()));
    return printed.nameOf(value);
  }

  bool isFolded(Operation *op) const {
    uint32_t line = printed.lineOf(op);
    if (llvm::is_contained(request.folded, line))
      return true;
    if (llvm::is_contained(request.opened, line) || (center && op->isProperAncestor(center)))
      return false;
    return !isa<RegionBranchOpInterface, LoopLikeOpInterface>(op) ||
           opsInside(op) > (op == center
                                ? request.nodeLimit
                                : std::max<size_t>(largestOpenRegion, request.nodeLimit / 4));
  }

  uint32_t add(Item item) {
    items.push_back(std::move(item));
    return items.size() - 1;
  }

  void addRegions(Operation *parent, int32_t group) {
    for (Region &region : parent->getRegions())
      for (Block &block : region) {
        for (BlockArgument argument : block.getArguments())
          if (!argument.use_empty())
            itemOfArgument[argument] = add({nullptr, argument, group, printed.lineOf(argument)});
        for (Operation &op : block)
          addOp(&op, group);
      }
  }

  void addOp(Operation *op, int32_t group) {
    bool idleEnd = op->hasTrait<OpTrait::IsTerminator>() && op->getNumOperands() == 0;
    if (op != center && (idleEnd || isLeaf(op)))
      return;
    bool hasBody = llvm::any_of(op->getRegions(), [](Region &region) { return !region.empty(); });
    bool open = hasBody && !isFolded(op);
    if (open) {
      groups.push_back({op->getName().getStringRef().str(), printed.lineOf(op), group});
      group = groups.size() - 1;
    }
    itemOfOp[op] = add({op, {}, group, printed.lineOf(op), hasBody && !open});
    if (open)
      addRegions(op, group);
  }

  void link(uint32_t from, uint32_t to, bool loose, Value value = {}) {
    if (from == to || !linked.insert({from, to}).second)
      return;
    items[from].links.push_back(links.size());
    items[to].links.push_back(links.size());
    links.push_back({from, to, loose, value});
  }

  /// The terminators through which the results of an open op leave its regions.
  SmallVector<uint32_t> exitsOf(Operation *op) const {
    SmallVector<uint32_t> exits;
    for (Region &region : op->getRegions())
      if (!region.empty() && !region.back().empty())
        if (auto found = itemOfOp.find(&region.back().back()); found != itemOfOp.end())
          exits.push_back(found->second);
    return exits;
  }

  void linkUse(Value value, uint32_t user) {
    if (auto found = itemOfArgument.find(value); found != itemOfArgument.end())
      return link(found->second, user, false);
    auto definer = itemOfOp.find(value.getDefiningOp());
    if (!value.getDefiningOp() || definer == itemOfOp.end())
      return;
    SmallVector<uint32_t> exits = exitsOf(definer->first);
    for (uint32_t exit : exits)
      link(exit, user, false, value);
    if (exits.empty())
      link(definer->second, user, false, definer->first->getNumResults() > 1 ? value : Value());
  }

  void connectArgument(uint32_t index) {
    Block *block = items[index].argument.getOwner();
    Operation *parent = block->getParentOp();
    if (auto head = itemOfOp.find(parent); head != itemOfOp.end() && block->isEntryBlock()) {
      link(head->second, index, false);
      auto loop = dyn_cast<LoopLikeOpInterface>(parent);
      if (loop && llvm::is_contained(loop.getRegionIterArgs(), items[index].argument))
        for (uint32_t exit : exitsOf(parent))
          link(exit, index, true);
    }
    for (Block *from : block->getPredecessors())
      if (auto branch = itemOfOp.find(&from->back()); branch != itemOfOp.end())
        link(branch->second, index, branch->second > index);
  }

  void connect(uint32_t index) {
    Operation *op = items[index].op;
    if (!op)
      return connectArgument(index);
    auto linkOperands = [&](Operation *user) {
      for (Value operand : user->getOperands())
        linkUse(operand, index);
    };
    if (items[index].folded)
      op->walk(linkOperands);
    else
      linkOperands(op);
  }

  const PrintedModule &printed;
  const GraphRequest &request;
  Operation *center;
  Snapshot lines{printed.namedText().text};
  DenseMap<Value, uint32_t> itemOfArgument;
  DenseSet<std::pair<uint32_t, uint32_t>> linked;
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
      if (Operation *op = whole.items[other].op;
          ++alike[op ? op->getName().getStringRef() : ""] <= std::max<size_t>(4, limit / 15))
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

llvm::Expected<Graph> readDefUse(const PrintedModule &printed, const GraphRequest &request,
                                 Replay &) {
  Operation *center = request.printedLine ? printed.opAt(request.printedLine) : nullptr;
  Operation *scope = scopeOf(center ? center : printed.module());
  Builder whole(printed, request, center);
  whole.build(scope);

  Graph graph;
  auto symbol = scope->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
  graph.title = symbol ? "@" + symbol.str() : scope->getName().getStringRef().str();
  if (whole.items.empty()) {
    graph.note = "It has no ops that use or define a value.";
    return graph;
  }
  while (center && !whole.itemOfOp.contains(center))
    center = center->getParentOp();
  uint32_t start = center ? whole.itemOfOp[center] : whole.items.size() - 1;
  std::set<uint32_t> kept = neighbourhood(whole, start, request.nodeLimit);
  if (kept.size() < whole.items.size())
    graph.note = formatText("The {0} nodes nearest to printed line {1}, of {2}.", kept.size(),
                            whole.items[start].line, whole.items.size());

  DenseMap<uint32_t, uint32_t> nodeOf;
  std::map<int32_t, int32_t> groups;
  for (uint32_t item : kept) {
    nodeOf[item] = graph.nodes.size();
    graph.nodes.push_back(whole.describe(whole.items[item]));
    graph.nodes.back().group = keepGroup(whole, whole.items[item].group, groups, graph);
  }
  std::vector<size_t> hidden(graph.nodes.size());
  for (const Builder::Link &link : whole.links) {
    auto from = nodeOf.find(link.from), to = nodeOf.find(link.to);
    if (from != nodeOf.end() && to != nodeOf.end())
      graph.edges.push_back({from->second, to->second, link.value ? printed.nameOf(link.value) : "",
                             Graph::Mark::Plain, link.loose});
    else if (from != nodeOf.end() || to != nodeOf.end())
      ++hidden[(from != nodeOf.end() ? from : to)->second];
  }
  for (auto [node, count] : llvm::zip(graph.nodes, hidden))
    if (count)
      node.details.push_back(formatText("+{0} not shown", count));
  return graph;
}

Registered<GraphReader> reader({"def-use", 0, nullptr, readDefUse});

} // namespace
} // namespace tilescope
