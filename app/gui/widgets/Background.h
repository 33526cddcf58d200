#pragma once

#include "app/gui/App.h"

#include <atomic>
#include <thread>

namespace tilescope::gui {

/// A value that a thread of its own works out from a `Key`, so that no frame waits for it.
template <class Key, class Value>
class Background {
public:
  /// It should return soon after `cancelled` is set; what it returns then is dropped.
  using Work = std::function<Value(const Key &key, const std::atomic<bool> &cancelled)>;

  Background() = default;
  Background(const Background &) = delete;
  ~Background() { stop(); }

  /// The value for `wanted`, or null while it is being worked on. Call it every frame.
  const Value *get(const Key &wanted, const Work &work) {
    if (key != wanted)
      start(wanted, work);
    if (thread.joinable() && finished) {
      thread.join();
      last = std::move(made);
    }
    if (!thread.joinable())
      return &*last;
    markUnsettled();
    return nullptr;
  }

  /// The last value that was finished, for whatever key, or null. It bridges a short wait.
  const Value *latest() const { return last ? &*last : nullptr; }

private:
  void start(const Key &wanted, const Work &work) {
    stop();
    key = wanted;
    cancelled = finished = false;
    thread = std::thread([this, work] {
      made = work(*key, cancelled);
      finished = true;
      wakeWindow();
    });
  }

  void stop() {
    cancelled = true;
    if (thread.joinable())
      thread.join();
  }

  std::optional<Key> key;
  std::optional<Value> made, last;
  std::atomic<bool> cancelled = false, finished = false;
  std::thread thread;
};

} // namespace tilescope::gui
