#pragma once

#include "core/session/Session.h"
#include "core/session/queries/Follower.h"

namespace tilescope::gui {

/// Something that the user's unsaved work may not survive.
struct Leaving {
  /// Which runs lose their input. A reload or another pipeline keeps the text that a run was given.
  enum class Runs : uint8_t { None, Current, All };
  Runs runs = Runs::Current;
  /// The subject of "... would discard your edits".
  std::string action = "This";
};

/// What every part of the window works on: the session, and the ways to change what is shown.
/// Runs are opened and closed only between frames, so a `Run &` holds for the frame that took it.
class App {
public:
  explicit App(Session &session);

  /// Null on the start page. Panes are not called then.
  Run *run() const { return session.run(); }
  Selection &selection() const { return session.selection; }

  /// Goes to `step`. The selection follows its op there.
  void stepTo(StepRef step);
  /// Selects a line of a step's printed IR, and a value on it, and scrolls it into view.
  void select(StepRef step, uint32_t printedLine, std::string value = {});
  /// How often `select` has been called.
  uint64_t selectCount() const { return selects; }

  /// Opens an input in place of the current run, once nothing unsaved stands in the way. A failure
  /// is shown to the user.
  void open(OpenOptions options, std::string action = "This");
  /// Opens an input as a further run, which becomes the current one.
  void openBeside(OpenOptions options);
  /// The current run's options with another pipeline, ready for `open` or `openBeside`.
  OpenOptions withPipeline(std::string pipeline) const;
  /// Asks the user first, where a `Guard` has unsaved work.
  void unlessUnsaved(std::function<void()> proceed, Leaving leaving = {});

  /// Runs a command of the table after this frame, if it is enabled then.
  void execute(llvm::StringRef commandId);
  void later(std::function<void()> action) { deferred.push_back(std::move(action)); }
  /// Runs what was put off, and returns whether there was any.
  bool runDeferred();

  /// A short message that fades: "Copied 12 lines".
  void notify(std::string message);
  /// The same for a failure. Success shows nothing.
  void report(llvm::Error error);

  /// The window's one `T`, made at first use. A pane and its commands share
  /// state this way: `app.state<ExecutionState>()`.
  template <class T>
  T &state() {
    // `typeid` would take two files' private types of one name for the same.
    static char key;
    std::shared_ptr<void> &slot = states[&key];
    if (!slot)
      slot = std::make_shared<T>();
    return *static_cast<T *>(slot.get());
  }

  Session &session;
  Follower follower;
  /// The id of the `Pane` in front. Assign to it to bring up another.
  std::string pane = "layout";
  /// The command line's `--target`, `--timeout` and so on, for files opened in the window.
  OpenOptions defaults;
  /// The command line's `--seed`.
  uint64_t seed = 0;
  bool quitting = false;

private:
  std::vector<std::function<void()>> deferred;
  std::map<const void *, std::shared_ptr<void>> states;
  uint64_t selects = 0;
};

/// Draws another frame within `seconds`. Without it the window sleeps until there is input or a
/// worker has news.
void redrawIn(double seconds);
/// Has the window draw a frame. Any thread may call it.
void wakeWindow();
/// Says that this frame waits for work of its own, so `--screenshot` and tests should wait too.
/// Requests to a `Run` are waited for without it.
void markUnsettled();

} // namespace tilescope::gui
