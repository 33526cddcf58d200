#include "core/session/queries/FigureFinder.h"
#include "core/session/queries/Follower.h"
#include "core/session/queries/Reasons.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

static uint32_t counterpartNow(const Follower::Text &before, const Follower::Text &after,
                               DiffSide side, uint32_t line) {
  LineDiff diff = diffLines(*before, *after);
  return DiffedTexts{*before, *after, diff}.counterpart(side, line);
}

TEST_CASE("queries: the selection follows its op to other steps, and into a new run") {
  Session session;
  OpenOptions options{
      .path = "a.mlir", .text = doubling, .pipeline = "canonicalize,convert-arith-to-llvm"};
  traced(session, options);
  Follower follower(counterpartNow);
  Selection selection{.line = 5, .value = "%1"};
  auto lineAt = [&](uint32_t step) {
    Run &run = *session.run();
    selection.step = {step};
    settle(run, [&] { follower.update(run, selection, 0); });
    return run.irAt(selection.step).ir->line(selection.line).str();
  };
  CHECK_HOLDS(lineAt(0), "%1 = arith.muli");
  CHECK_HOLDS(lineAt(2), "%0 = llvm.mul");
  CHECK(selection.value == "%0");
  CHECK_HOLDS(lineAt(0), "%1 = arith.muli");
  CHECK(selection.value == "%1");

  follower.selectSourceLine(*session.run(), selection, 5, {1});
  CHECK_HOLDS(lineAt(1), "return");
  options.text = std::string("func.func private @first()\n") + doubling;
  traced(session, options);
  CHECK_HOLDS(lineAt(1), "return");
}

TEST_CASE("queries: Why asks about a pass that failed, and about the step before a crash") {
  auto ir = std::make_shared<Snapshot>("module {}");
  Step good{.status = StepStatus::Ok, .ir = ir};
  Trace trace{.steps = {good, good, good, {}, {.status = StepStatus::Skipped}}};
  for (StepStatus status : {StepStatus::Crashed, StepStatus::Timeout, StepStatus::Cancelled}) {
    trace.steps[3].status = status;
    CHECK(whyRequest(trace, 4).step == 2);
  }
  trace.steps[3].status = StepStatus::Failed;
  CHECK(whyRequest(trace, 4).step == 3);
  CHECK((whyRequest(trace, 1).step == 1 && !whyRequest(trace, 1).inputOps));
  CHECK((whyRequest(trace, 0).step == 2 && whyRequest(trace, 0).inputOps));
  CHECK(canNameOps(trace, {2}));
  CHECK(!canNameOps(trace, {2, {1}}));
  CHECK(!canNameOps(trace, {3}));
}

TEST_CASE("queries: the command asks about the input as the window does") {
  std::string file = sourcePath("test/cases/inside/too-many-rows.mlir");
  CHECK_HOLDS(run({"tilescope", "why", file, "--step", "0"}).out, "lhs has 32 rows");
  Result child = run({"tilescope", "why", file, "--step", "1.1", "--printed-line", "6"});
  CHECK(child.status == 2);
  CHECK_HOLDS(child.err, "needs a whole step");
}

TEST_CASE("queries: a figure comes from the op, else its step, else the nearest step") {
  Session session;
  Run &run = traced(session, {.path = "a.mlir",
                              .text = R"(func.func @f(%a: vector<4xf32>) -> vector<3xf32> {
  %unused = arith.constant 1 : i32
  %b = vector.shuffle %a, %a [2, 0, 7] : vector<4xf32>, vector<4xf32>
  return %b : vector<3xf32>
}
)",
                              .pipeline = "symbol-privatize,symbol-dce"});
  FigureFinder finder;
  auto sourceFor = [&](const Selection &place) {
    FigureFinder::Search search;
    settle(run, [&] { search = finder.nearest(run, place); });
    REQUIRE(search.figures);
    return std::pair(search.asked.step.index, search.asked.printedLine);
  };
  CHECK(sourceFor({.line = 4}) == std::pair(0U, 4U));
  CHECK(sourceFor({.line = 3}) == std::pair(0U, 0U));
  CHECK(sourceFor({.step = {2}}) == std::pair(1U, 0U));
}

TEST_CASE("queries: the nearest figure is not a loop that would have nothing to show") {
  Session session;
  Run &run = traced(session, {.path = sourcePath("samples/amx_bf16.mlir"),
                              .pipeline = "host",
                              .target = {.cpu = "haswell"}});
  FigureFinder finder;
  for (uint32_t step = 0; step < run.trace().steps.size(); ++step) {
    if (!run.trace().steps[step].ir->text().contains("vector.contract"))
      continue;
    FigureFinder::Search search;
    settle(run, [&] { search = finder.nearest(run, {.step = {step}}); });
    REQUIRE(search.figures);
    CHECK(search.figures->front().kind != "loop");
  }
}
