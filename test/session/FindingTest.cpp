// Focus, the outline, places and the comparison of results, without a window.
#include "core/session/queries/Focus.h"
#include "core/session/queries/Outline.h"
#include "core/session/queries/Place.h"
#include "core/session/queries/ResultComparison.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("focus: an op keeps the regions around it, and no other op") {
  Snapshot ir(R"(func.func @f() {
  %0 = a.op
  scf.if %0 {
    b.op
  } else {
  ^bb0:
    c.op
    d.op
  }
  scf.for %i {
    e.op
  }
}
)");
  auto linesFor = [&](uint32_t line) { return linesInFocus(ir, Relative{.printedLine = line}); };
  CHECK(linesFor(2) == std::vector<uint32_t>{1, 2, 13});
  CHECK(linesFor(4) == std::vector<uint32_t>{1, 3, 4, 5, 9, 13});
  CHECK(linesFor(7) == std::vector<uint32_t>{1, 3, 5, 6, 7, 9, 13});
  CHECK(linesFor(10) == std::vector<uint32_t>{1, 10, 12, 13});
}

TEST_CASE("outline: its counts are those of mlir-opt's print-op-stats") {
  std::string file = sourcePath("samples/matmul_bf16.mlir");
  Session session;
  const Trace &trace =
      traced(session, {.path = file, .pipeline = "tile-block-pack,tile-vnni-pack,tile-lower-packs"})
          .trace();
  std::vector<Lifetime> kinds = outlineOf(tracedTexts(trace), "@matmul");
  size_t compared = 0;
  for (uint32_t step : {0, 1, 2, 3}) {
    Result stats =
        run({"mlir-opt", "--print-op-stats=json", "-o", "/dev/null"}, trace.steps[step].ir->text());
    llvm::json::Value counts = unwrap(llvm::json::parse(stats.err + stats.out));
    // The arithmetic and the terminators within named ops are not printed.
    for (const auto &[key, count] : *counts.getAsObject()) {
      llvm::StringRef name = key;
      if (!name.starts_with("linalg.") && !name.starts_with("tensor.") && name != "scf.for")
        continue;
      if (name.ends_with("yield"))
        continue;
      INFO(step << " " << name.str());
      auto kind = std::ranges::find(kinds, name, &Lifetime::name);
      REQUIRE(kind != kinds.end());
      CHECK(kind->countAt(step) == *count.getAsInteger());
      ++compared;
    }
  }
  CHECK(compared > 5);
  CHECK(outlineOf(tracedTexts(trace), "@other").empty());
}

TEST_CASE("place: it follows its op when lines and numbers move, and is lost with the op") {
  Place place{.printedLine = 2, .text = "%1 = arith.muli %0, %0 : i32"};
  CHECK(locateLine(place, Snapshot("a\nb\n  %1 = arith.muli %0, %0 : i32\n")) == 3);
  CHECK(locateLine(place, Snapshot("a\n%1 = arith.addi %0, %0 : i32\n"
                                   "b\n%7 = arith.muli %5, %5 : i32\n")) == 4);
  CHECK(locateLine(place, Snapshot("a\n%1 = arith.addi %0, %0 : i32\n")) == 0);

  Trace trace{.steps = {{"input"}, {"sccp"}, {"cse"}}};
  CHECK(locateStep({.step = {1, {4}}, .pass = "cse"}, trace) == StepRef{2});
  CHECK(locateStep({.step = {2, {4}}, .pass = "cse"}, trace) == StepRef{2, {4}});
  CHECK(!locateStep({.step = {UINT32_MAX}, .pass = "inline"}, trace));
}

TEST_CASE("compare: results are the same only where both sides gave the same on the same data") {
  auto scalar = [](double value) {
    Tensor tensor = Tensor::zeros(ElementType::F32, {});
    tensor.set(0, value);
    return tensor;
  };
  ExecuteRequest::Answer left{.step = {1}};
  left.experiment.data.inputs = {scalar(3)};
  left.execution = {.backend = BackendId::native(), .outputs = {{"r", scalar(0)}}, .seconds = 3};
  auto with = [&](const std::function<void(ExecuteRequest::Answer &)> &change) {
    ExecuteRequest::Answer right = left;
    right.execution.seconds = 1;
    change(right);
    return std::pair(compareResults({left, 1}, {right, 1}), compareTimes({left, 1}, {right, 1}));
  };
  auto [results, times] = with([](auto &) {});
  CHECK(results.tone == Tone::Good);
  CHECK(times.label == "the right is 3.0 times as fast");

  CHECK(with([&](auto &it) { it.execution.outputs[0].tensor = scalar(-0.0); }).first.label ==
        "1 of 1 elements differ, by up to 0");
  CHECK(with([](auto &it) { it.execution.printed = "1"; }).first.tone != Tone::Good);
  CHECK(with([](auto &it) { it.execution.outputs.clear(); }).first.tone != Tone::Good);
  CHECK(with([](auto &it) { it.execution.backend = BackendId::emulated(); }).second.label ==
        "times not compared");
  CHECK(with([](auto &it) { it.verdict = {.kind = VerdictKind::Wrong}; }).second.label ==
        "times not compared");
  for (const auto &[result, time] :
       {with([](auto &it) { it.step = {0}; }),
        with([](auto &it) { it.execution.ending = Ending::Broke; }),
        with([&](auto &it) { it.experiment.data.inputs = {scalar(4)}; })}) {
    CHECK_HOLDS(result.label, "not compared");
    CHECK(time.label == "times not compared");
  }
  left.execution.outputs.clear();
  CHECK(with([](auto &) {}).first.tone != Tone::Good);
}
