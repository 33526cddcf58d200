// The graph of how layouts spread from their anchors: a node for each vector and each store, and an
// edge for each use.
#include "core/base/Error.h"
#include "core/engine/graphs/GraphReader.h"
#include "core/engine/targets/xegpu/Basis.h"
#include "core/engine/targets/xegpu/Chain.h"
#include "core/engine/targets/xegpu/Network.h"
#include "core/text/PipelineText.h"
#include "passes/xegpu/LayoutMismatch.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tilescope {
namespace {

using xe::Kind;
using Mark = Graph::Mark;

class GraphBuilder {
public:
  GraphBuilder(const PrintedModule &printed, const Basis &basis, FunctionOpInterface function,
               const xe::Propagation &ours)
      : printed(printed), basis(basis), ours(ours), kind(ours.context.kind), network(function) {
    auto shown = cast<FunctionOpInterface>(basis.shown(function.getOperation()));
    xe::Propagation written = llvm::cantFail(xe::propagate(shown, kind, {.keepWritten = true}));
    for (xe::LayoutMismatch &mismatch : xe::findMismatches(shown, written))
      if (mismatch.weight != xe::LayoutMismatch::Weight::Quiet)
        mismatches[mismatch.op].push_back(std::move(mismatch));

    graph.title =
        formatText("Propagation of {0} layouts in @{1}", xe::kindName(kind), function.getName());
  }

  Graph build(const GraphRequest &request) && {
    reduce(request);
    for (Subject subject : network.subjects)
      addNode(subject);
    addMoments();
    for (auto [subject, index] : nodes)
      for (Subject member : chainFrom(subject))
        if (auto found = nodes.find(network.standIn(member)); found != nodes.end())
          graph.nodes[index].chain.push_back(found->second);
    for (const Network::Link &link : network.links)
      addEdge(link);
    if (differing > 0)
      notes.push_back(formatText(
          "Values whose layout in the IR differs from tile-xegpu-propagate's: {0}.", differing));
    graph.note = llvm::join(notes, " ");
    return std::move(graph);
  }

private:
  std::string name(Value value) const { return printed.nameOf(basis.shown(value)); }
  uint32_t lineOf(Operation *op) const { return printed.lineOf(basis.shown(op)); }

  void reduce(const GraphRequest &request) {
    Subject middle = centre(request.printedLine);
    network.fold([&](Operation *op) { return llvm::is_contained(request.folded, lineOf(op)); });
    size_t whole = network.subjects.size();
    if (whole <= request.nodeLimit)
      return;
    DenseSet<Subject> apart;
    for (Subject subject : network.subjects)
      if (mismatches.contains(basis.shown(ownerOf(subject))) || differs(subject))
        apart.insert(subject);
    for (const Network::Link &link : network.links)
      if (mismatchAt(*link.use))
        apart.insert_range(std::array{link.from, link.to});
    network.mergeAlike(ours, apart, network.standIn(middle));
    notes.push_back(
        formatText("{0} values: constants are left out, and a node marked ×N stands for "
                   "N that are made alike.",
                   whole));
    if (network.subjects.size() <= request.nodeLimit)
      return;
    network.keepNear(chainFrom(middle), request.nodeLimit);
    notes.emplace_back("This is a part; select an op to see the part around it.");
  }

  /// The subject, and those that lead from it to its anchor.
  SmallVector<Subject> chainFrom(Subject subject) const {
    auto value = dyn_cast<Value>(subject);
    if (!value || !ours.find(value))
      return {subject};
    auto chain = llvm::to_vector_of<Subject>(chainOf(ours, value));
    Operation *anchor = ours.find(value)->reason.anchor.op;
    chain.push_back(anchor->getNumResults() ? Subject(anchor->getResult(0)) : Subject(anchor));
    return chain;
  }

  /// Whether the IR gives the subject another layout than our propagation does.
  bool differs(Subject subject) const {
    auto value = dyn_cast<Value>(subject);
    const xe::Decision *decision = value ? ours.find(value) : nullptr;
    xe::Tiling written = decision ? xe::writtenLayout(basis.shown(value)) : xe::Tiling();
    return written.has(kind) &&
           !xe::compare(kind, decision->tiling, written, xe::shapeOf(value)).none();
  }

  const xe::LayoutMismatch *mismatchAt(OpOperand &use) const {
    auto found = mismatches.find(basis.shown(use.getOwner()));
    if (found != mismatches.end())
      for (const xe::LayoutMismatch &mismatch : found->second)
        if (mismatch.use && mismatch.use->getOperandNumber() == use.getOperandNumber())
          return &mismatch;
    return nullptr;
  }

  static Mark markOf(const xe::LayoutMismatch &mismatch) {
    return mismatch.weight == xe::LayoutMismatch::Weight::Conflict ? Mark::Problem : Mark::Warning;
  }

  /// What is selected, else the first conflict, else the first `dpas`.
  Subject centre(uint32_t printedLine) const {
    ArrayRef<Subject> subjects = network.subjects.getArrayRef();
    if (subjects.empty())
      return {};
    if (printedLine)
      return *std::ranges::min_element(subjects, {}, [&](Subject subject) {
        return std::abs(int64_t(lineOf(ownerOf(subject))) - printedLine);
      });
    for (const Network::Link &link : network.links)
      if (const xe::LayoutMismatch *found = mismatchAt(*link.use);
          found && markOf(*found) == Mark::Problem)
        return link.from;
    const Subject *dpas =
        llvm::find_if(subjects, [](Subject each) { return isa<xegpu::DpasOp>(ownerOf(each)); });
    return dpas == subjects.end() ? subjects.back() : *dpas;
  }

  int32_t groupOf(Operation *parent) {
    if (isa<FunctionOpInterface>(parent))
      return Graph::noGroup;
    if (!groups.contains(parent)) {
      int32_t outer = groupOf(parent->getParentOp());
      groups[parent] = graph.groups.size();
      graph.groups.push_back({xe::describeOp(parent), lineOf(parent), outer});
    }
    return groups[parent];
  }

  void addNode(Subject subject) {
    Operation *op = ownerOf(subject);
    auto value = dyn_cast<Value>(subject);
    bool argument = value && isa<BlockArgument>(value);
    Graph::Node node{.printedLine = lineOf(op),
                     .value = value ? printed.printedNameOf(basis.shown(value)) : "",
                     .group = groupOf(argument ? op : op->getParentOp()),
                     .folded = !value && op->getNumRegions() > 0};
    node.title = (value ? name(value) + " " : "") +
                 (argument ? "argument" : op->getName().stripDialect().str());
    if (size_t weight = network.weightOf(subject); node.folded)
      node.details = {formatText("{0} values", weight - 1)};
    else if (weight > 1)
      node.title += formatText("  ×{0}", weight);
    if (!node.folded)
      describeLayout(subject, node);
    if (!argument)
      for (const xe::LayoutMismatch &mismatch : mismatches.lookup(basis.shown(op)))
        if (!mismatch.use || !xe::isVector(mismatch.value))
          addProblem(mismatch, node);
    nodes[subject] = graph.nodes.size();
    graph.nodes.push_back(std::move(node));
  }

  void describeLayout(Subject subject, Graph::Node &node) {
    Operation *op = ownerOf(subject);
    auto value = dyn_cast<Value>(subject);
    bool anchor = ours.anchors.contains(op);
    const xe::Decision *decision = value    ? ours.find(value)
                                   : anchor ? ours.find(xe::Slot::mainOf(op))
                                            : nullptr;
    if (!decision) {
      node.mark = Mark::Faint;
      node.explanation = "No anchor's layout reaches it.";
      return;
    }
    xe::Extents shape = value ? xe::shapeOf(value) : xe::Slot::mainOf(op).shape();
    xe::Tiling tiling = decision->tiling;
    node.mark = anchor && decision->reason.anchor.op == op ? Mark::Anchor : Mark::Plain;
    node.details = {shapeText(shape) + (node.mark == Mark::Anchor ? ", anchor" : ""),
                    tiling.brief(kind)};
    node.explanation = value ? describeChain(ours, value, [&](Value each) { return name(each); })
                             : formatText("An anchor: it wants {0}, {1}.", tiling.brief(kind),
                                          xe::describeAnchor(decision->reason));
    if (differs(subject)) {
      ++differing;
      tiling = xe::writtenLayout(basis.shown(value));
      node.details = {shapeText(shape), tiling.brief(kind), "ours: " + node.details.back()};
      node.explanation =
          formatText("The IR gives it {0}. tile-xegpu-propagate decides otherwise:\n{1}",
                     tiling.brief(kind), node.explanation);
      node.mark = Mark::Warning;
    }
    node.thumbnail =
        llvm::expectedToOptional(xe::toLayout(tiling.only(kind), thumbnailShape(tiling, shape)));
    node.thumbnailAxis = xe::axisName(kind);
  }

  /// Subgroups share the whole value, and tiles a block. Lanes repeat one small pattern, which is
  /// all that tells two lane layouts apart.
  xe::Dims thumbnailShape(const xe::Tiling &tiling, xe::Extents shape) const {
    if (kind == Kind::Subgroup)
      return xe::Dims(shape);
    xe::Dims block = tiling.blockShape(shape);
    if (kind == Kind::Lane && !tiling.laneLayout.empty() && !tiling.laneData.empty())
      for (auto [extent, lanes, each] :
           llvm::zip(block, tiling.visible(tiling.laneLayout), tiling.visible(tiling.laneData)))
        extent = std::min(extent, lanes * each);
    return block;
  }

  static void addProblem(const xe::LayoutMismatch &mismatch, Graph::Node &node) {
    bool conflict = markOf(mismatch) == Mark::Problem;
    if (conflict)
      node.mark = Mark::Problem;
    node.explanation += (conflict ? "\nConflict: " : "\nNote: ") + mismatch.message + ".";
  }

  /// Stores that state their layout are there from the start.
  void addMoments() {
    for (const auto &[value, decision] : ours.values)
      if (auto found = nodes.find(value); found != nodes.end()) {
        graph.moments.push_back(
            describeDecision(ours, value, [&](Value each) { return name(each); }));
        graph.nodes[found->second].moment = graph.moments.size();
      }
  }

  void addEdge(const Network::Link &link) {
    Graph::Edge edge{nodes[link.from], nodes[link.to], link.label, Mark::Plain, link.backEdge};
    Graph::Node &source = graph.nodes[edge.from];
    edge.moment = std::max(source.moment, graph.nodes[edge.to].moment);
    if (const xe::LayoutMismatch *mismatch = mismatchAt(*link.use)) {
      edge.mark = markOf(*mismatch);
      edge.label += edge.mark == Mark::Problem
                        ? formatText(": {0} move", mismatch->difference.owners.changed)
                        : ": differs";
      addProblem(*mismatch, source);
    }
    graph.edges.push_back(std::move(edge));
  }

  const PrintedModule &printed;
  const Basis &basis;
  const xe::Propagation &ours;
  Kind kind;
  /// By the op that the user sees.
  DenseMap<Operation *, std::vector<xe::LayoutMismatch>> mismatches;
  Network network;
  DenseMap<Subject, uint32_t> nodes;
  DenseMap<Operation *, int32_t> groups;
  size_t differing = 0;
  std::vector<std::string> notes;
  Graph graph;
};

SmallVector<FunctionOpInterface> functionsWithLayouts(ModuleOp module) {
  SmallVector<FunctionOpInterface> functions = xe::xegpuFunctions(module);
  llvm::erase_if(functions, [](auto each) { return xe::levelOf(each) == xe::Level::Lane; });
  return functions;
}

/// That of the pass which has just run, else the one that the next distribution needs.
Kind likelyKind(FunctionOpInterface function, const PassSpec *pass) {
  bool workgroup = xe::levelOf(function) == xe::Level::Workgroup;
  if (!pass)
    return workgroup ? Kind::Subgroup : Kind::Lane;
  for (const auto &[option, value] : splitOptions(pass->options))
    for (Kind kind : {Kind::Subgroup, Kind::Inst})
      if (option == "layout-kind" && value == xe::kindName(kind) &&
          xe::needsLayouts(function, kind))
        return kind;
  return Kind::Lane;
}

llvm::Expected<Graph> readGraph(const PrintedModule &printed, const GraphRequest &request,
                                Replay &replay, std::optional<Kind> kind) {
  Basis basis(printed.module(), request.step, replay);
  SmallVector<FunctionOpInterface> functions = functionsWithLayouts(basis.module);
  if (functions.empty())
    return makeError("step {0} has no XeGPU layouts to propagate", request.step.text());
  FunctionOpInterface function = functions.front();
  if (Operation *selected = request.printedLine ? printed.opAt(request.printedLine) : nullptr)
    for (FunctionOpInterface each : functions)
      if (basis.shown(each.getOperation())->isAncestor(selected))
        function = each;
  llvm::Expected<xe::Propagation> ours =
      xe::propagate(function, kind.value_or(likelyKind(function, basis.pass)));
  if (!ours)
    return ours.takeError();
  return GraphBuilder(printed, basis, function, *ours).build(request);
}

bool hasLayouts(ModuleOp module) { return !functionsWithLayouts(module).empty(); }

bool hasTiles(ModuleOp module) {
  return llvm::any_of(functionsWithLayouts(module),
                      [](auto each) { return xe::needsLayouts(each, Kind::Inst); });
}

bool hasSubgroups(ModuleOp module) {
  return llvm::any_of(functionsWithLayouts(module),
                      [](auto each) { return xe::levelOf(each) == xe::Level::Workgroup; });
}

llvm::Expected<Graph> readLikely(const PrintedModule &printed, const GraphRequest &request,
                                 Replay &replay) {
  return readGraph(printed, request, replay, std::nullopt);
}

template <Kind kind>
llvm::Expected<Graph> readKind(const PrintedModule &printed, const GraphRequest &request,
                               Replay &replay) {
  return readGraph(printed, request, replay, kind);
}

Registered<GraphReader> likely({"propagation", 3, hasLayouts, readLikely});
Registered<GraphReader> tiles({"inst-propagation", 2, hasTiles, readKind<Kind::Inst>});
Registered<GraphReader> lanes({"lane-propagation", 1, hasSubgroups, readKind<Kind::Lane>});

} // namespace
} // namespace tilescope
