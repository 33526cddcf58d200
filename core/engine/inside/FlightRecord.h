#pragma once

#include "core/engine/inside/Turns.h"

#include <array>
#include <chrono>

namespace tilescope {

using Clock = std::chrono::steady_clock;

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// What is said of a turn, in a form that two processes can share.
class SharedTurn {
public:
  void set(const Turn &turn) {
    copy(turn.name, name);
    copy(turn.op.name, op);
    copy(turn.script.name, script);
    opLine = turn.op.line;
    scriptLine = turn.script.line;
    lastSettled = turn.lastSettled;
    actor = turn.actor;
    converting = turn.converting;
  }
  Turn turn() const {
    return {0,
            lastSettled,
            actor,
            converting,
            name.data(),
            {op.data(), opLine},
            {script.data(), scriptLine}};
  }

private:
  using Text = std::array<char, 200>;
  static void copy(const std::string &from, Text &to) {
    to[from.copy(to.data(), to.size() - 1)] = 0;
  }

  Text name{}, op{}, script{};
  uint32_t opLine = 0, scriptLine = 0;
  uint64_t lastSettled = 0;
  Actor actor = Actor::Pass;
  bool converting = false;
};

/// What a pass is in the middle of, in memory that outlives its crash.
struct FlightRecord {
  SharedTurn running;
  Clock::time_point since = Clock::now();
  uint64_t rewrites = 0;
  /// A pattern that has erased its op and declined, for as long as others are tried on that op.
  std::optional<SharedTurn> eraser;
};

} // namespace tilescope
