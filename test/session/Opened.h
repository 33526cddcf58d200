#pragma once

#include "core/session/Session.h"
#include "test/support/Test.h"

namespace tilescope::test {

/// Opens an input in `session`, and waits until it has been traced.
inline Run &traced(Session &session, OpenOptions options) {
  std::string problem = llvm::toString(session.open(std::move(options)));
  REQUIRE(problem.empty());
  Run &run = *session.run();
  run.waitUntil([&] { return run.feed().done(); });
  return run;
}

/// Calls `frame` after each poll, as the window does, until it asks for nothing more.
inline void settle(Run &run, llvm::function_ref<void()> frame) {
  run.waitUntil([&] {
    frame();
    return !run.activity();
  });
}

inline const char *const doubling = R"(func.func @twice(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %a, %zero : i32
  %sum = arith.muli %same, %a : i32
  return %sum : i32
}
)";

} // namespace tilescope::test
