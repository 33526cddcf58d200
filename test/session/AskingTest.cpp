#include "core/protocol/requests/ExecuteRequest.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

static const char *const endlessAndBrief = R"(func.func @endless(%a: memref<i32>) {
  cf.br ^again
^again:
  %one = arith.constant 1 : i32
  memref.atomic_rmw addi %one, %a[] : (i32, memref<i32>) -> i32
  cf.br ^again
}
func.func @brief(%a: i32) -> i32 {
  return %a : i32
}
)";

TEST_CASE("run: a request gives way to the next of its kind only once nobody asks for it") {
  Session session;
  Run &run = traced(session, {.path = "a.mlir", .text = endlessAndBrief, .pipeline = "none"});
  ExecuteRequest endless{.settings = {.entry = "endless"}}, brief{.settings = {.entry = "brief"}};
  Stopwatch asking;
  run.waitUntil([&] {
    bool ended = run.ask(endless).done();
    return run.ask(brief).done() || ended || asking.seconds() > 1.5;
  });
  CHECK_FALSE(run.ask(endless).done());
  CHECK_FALSE(run.ask(brief).done());

  CHECK(unwrap(run.answerTo(brief)).execution.finished());
  // It starts anew, and is not remembered as cancelled.
  CHECK_FALSE(run.ask(endless).done());
}
