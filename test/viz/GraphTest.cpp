#include "core/base/Error.h"
#include "test/support/Test.h"
#include "viz/graph/GraphPicture.h"

#include <random>
#include <set>
#include <sys/wait.h>

using namespace tilescope;
using namespace tilescope::viz;
using namespace tilescope::test;

namespace {

constexpr const char *loop = R"(
func.func @sum(%m: memref<8xf32>, %t: tensor<8xf32>) -> (f32, tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %total = scf.for %i = %c0 to %c8 step %c1 iter_args(%acc = %zero) -> f32 {
    %x = memref.load %m[%i] : memref<8xf32>
    %next = arith.addf %acc, %x : f32
    scf.yield %next : f32
  }
  %scaled = linalg.map ins(%t : tensor<8xf32>) outs(%t : tensor<8xf32>) (%e: f32, %o: f32) {
    %p = arith.mulf %e, %total : f32
    linalg.yield %p : f32
  }
  return %total, %scaled : f32, tensor<8xf32>
})";

/// The graph's edges by the titles of their ends.
std::multiset<std::string> edgesOf(llvm::StringRef ir, const std::vector<std::string> &flags = {}) {
  std::vector<std::string> command{"tilescope", "graph", "-", "-p", "none", "--json"};
  llvm::append_range(command, flags);
  Result result = run(command, ir);
  INFO(result.err);
  REQUIRE(result.status == 0);
  llvm::json::Object graph = *result.json().getAsObject();
  auto title = [&](const llvm::json::Value &edge, const char *end) {
    const llvm::json::Value &node =
        (*graph.getArray("nodes"))[*edge.getAsObject()->getInteger(end)];
    return node.getAsObject()->getString("title")->str();
  };
  std::multiset<std::string> edges;
  for (const llvm::json::Value &edge : *graph.getArray("edges"))
    edges.insert(title(edge, "from") + " > " + title(edge, "to"));
  return edges;
}

Graph randomGraph(uint32_t nodes, uint32_t edges) {
  std::mt19937 random(3);
  Graph graph{.groups = {{"outer", 1}, {"inner", 2, 0}}};
  for (uint32_t i = 0; i < nodes; ++i)
    graph.nodes.push_back({.title = formatText("node {0}", i), .group = int32_t(i % 3) - 1});
  for (uint32_t i = 0; i < edges; ++i) {
    uint32_t from = random() % (nodes - 1);
    graph.edges.push_back(
        {from, uint32_t(from + 1 + random() % (nodes - 1 - from)), i % 4 ? "" : "rule"});
  }
  return graph;
}

} // namespace

TEST_CASE("graph: constants fold away, loops open, and a folded region keeps what it uses") {
  CHECK(edgesOf(loop) ==
        std::multiset<std::string>{"scf.for > %i", "scf.for > %acc", "scf.yield > %acc",
                                   "%m > memref.load", "%i > memref.load", "%acc > arith.addf",
                                   "memref.load > arith.addf", "arith.addf > scf.yield",
                                   "%t > linalg.map", "scf.yield > linalg.map",
                                   "scf.yield > func.return", "linalg.map > func.return"});
  CHECK(edgesOf(loop, {"--line", "13"}).contains("scf.yield > arith.mulf"));
}

TEST_CASE("graph: a large function gives the neighbourhood of the chosen op") {
  std::string ir = "func.func @f(%v0: f32, %hub: f32) -> f32 {\n";
  for (int i = 0; i < 5000; ++i)
    ir += formatText("  %v{0} = arith.{2} %v{1}, %hub : f32\n", i + 1, i,
                     i == 2500 ? "mulf" : "addf");
  ir += "  return %v5000 : f32\n}\n";
  std::multiset<std::string> edges = edgesOf(ir, {"--line", "2502", "--nodes", "12"});
  CHECK(edges.contains("arith.addf > arith.mulf"));
  CHECK(edges.contains("arith.mulf > arith.addf"));
  CHECK(edges.count("arith.addf > arith.addf") == 8);
}

TEST_CASE("graph: placed nodes lie apart, within their groups, and edges join them") {
  Graph graph = randomGraph(14, 18);
  Placement placement = unwrap(placeGraph(graph, 120));
  for (auto [node, rect] : llvm::zip(graph.nodes, placement.nodes)) {
    CHECK(llvm::count_if(placement.nodes, [&](const Rect &other) { return other.touches(rect); }) ==
          1);
    CHECK(placement.groups[0].contains(rect.center()) == (node.group != Graph::noGroup));
  }
  for (auto [edge, route] : llvm::zip(graph.edges, placement.edges)) {
    CHECK(placement.nodes[edge.from].grown(2).contains(route.points.front()));
    CHECK(placement.nodes[edge.to].grown(2).contains(route.points.back()));
    CHECK(route.label.has_value() == !edge.label.empty());
  }
  GraphPicture picture(graph, placement);
  CHECK(drawWhole(picture, {}).hitAt(placement.nodes[5].center()) == Hit{GraphPicture::Node, {5}});
}

TEST_CASE("graph: a placement that takes too long or is cancelled ends, and leaves no process") {
  Graph tangle = randomGraph(1500, 9000);
  CHECK_HOLDS(errorOf(placeGraph(tangle, 0.1)), "ask for fewer nodes");
  std::atomic<bool> cancelled = true;
  CHECK_FALSE(errorOf(placeGraph(tangle, 1000, &cancelled)).empty());
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
  CHECK_HOLDS(errorOf(placeGraph(randomGraph(2001, 0))), "at most 2000");
}

TEST_CASE("graph: playing reveals one moment after another") {
  Graph graph{.nodes = {{.title = "a", .details = {"first"}, .moment = 1},
                        {.title = "b", .details = {"second"}, .moment = 2}},
              .edges = {{.from = 0, .to = 1, .label = "rule", .moment = 2}},
              .moments = {"a is set", "b follows"}};
  GraphPicture picture(graph, unwrap(placeGraph(graph, 120)));
  View view = picture.initialView();
  CHECK(drawWhole(picture, view).allText() == "rule\na\nfirst\nb\nsecond\n");
  view.settings["moment"] = 1;
  CHECK(drawWhole(picture, view).allText() == "a is set\na\nfirst\nb\n");
  CHECK(picture.caption(view) == "a is set");
}

TEST_CASE("graph: text stays text in DOT") {
  Graph graph{.title = "\"] x -> y [", .nodes = {{.title = R"(a"\N<b>&lt;\)"}}};
  Result drawn = run({"dot", "-Tsvg"}, toDot(graph));
  REQUIRE(drawn.status == 0);
  CHECK_HOLDS(drawn.out, R"(a&quot;\N&lt;b&gt;&amp;lt;\</text>)");
  CHECK(llvm::StringRef(drawn.out).count("class=\"node\"") == 1);
}
