#include "core/session/queries/ReportGatherer.h"

#include "core/model/figures/LoopFigure.h"
#include "test/session/Opened.h"

#include <set>

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("queries: a report has the loop cards of one step, and none unfinished") {
  Session session;
  Run &run = traced(session, {.path = sourcePath("samples/matmul_f32.mlir"), .pipeline = "host"});
  ReportGatherer gatherer(run, std::nullopt, "not asked for");
  run.waitUntil([&] { return gatherer.advance(); });
  std::set<size_t> counted;
  for (auto [step, facts] : llvm::enumerate(gatherer.report().steps))
    for (const Figure &figure : facts.figures) {
      if (figure.kind != LoopFigure::kind)
        continue;
      auto loop = decode<LoopFigure>(figure.data);
      CHECK(loop.facts.has_value() == loop.whyNone.empty());
      if (loop.facts)
        counted.insert(step);
    }
  CHECK(counted.size() == 1);
}
