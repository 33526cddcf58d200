// Drives the real window on a display of its own, with real key presses and clicks:
//
//     SKIP_UNLESS(Ui::available(), "needs Xvfb and xdotool");
//     Ui ui({sourcePath("samples/matmul_bf16.mlir"), "-p", "pack"});
//     ui.click("step 1");
//     ui.command("Run");
//     CHECK_HOLDS(ui.text("verdict"), "same");
//
// Things on screen go by the names given to `gui::probe`; buttons, links, tabs and menu items by
// their labels. These are always there: `selected step`, `selected line`, `selected value`,
// `selected element`, `pane`, `file`, `pipeline`. So are `step N`, `problem N` (from 0), `ir line
// N`, `notice` and `tooltip` while they are visible. A click on `tab ID` also finds a tab that
// has no room in the strip.
#pragma once

#include "test/support/Test.h"

#include <array>
#include <memory>

namespace tilescope::test {

class Ui {
public:
  static bool available();

  /// Starts `tilescope` with these arguments. Its settings lie in `configFolder`, or else start
  /// empty.
  explicit Ui(const std::vector<std::string> &arguments, const std::string &configFolder = {},
              const std::string &program = "tilescope");
  ~Ui();

  /// Input. Each returns once the window has taken it in. Keys are as xdotool names them, with
  /// spaces between: `ctrl+f Return`. `x` and `y` are fractions of the thing's size.
  void key(llvm::StringRef keys);
  void type(llvm::StringRef text);
  void hover(llvm::StringRef name, double x = 0.5, double y = 0.5);
  void click(llvm::StringRef name, double x = 0.5, double y = 0.5);
  void rightClick(llvm::StringRef name, double x = 0.5, double y = 0.5);
  /// Turns the wheel where the mouse is; positive is away from the user.
  void wheel(int notches);
  /// Runs the command with this title from the palette.
  void command(llvm::StringRef title);
  /// Presses the close button of the window's frame.
  void close();
  void signal(int number);

  /// What `name` shows once the window has no more work. The test fails if it is not there.
  std::string text(llvm::StringRef name);
  /// Its left, top, right and bottom, likewise.
  std::array<double, 4> box(llvm::StringRef name);
  /// Whether `name` is on screen once the window has no more work.
  bool has(llvm::StringRef name);
  /// Waits until `name` shows `part`, whether or not the window is busy.
  void waitFor(llvm::StringRef name, llvm::StringRef part = {});
  /// Every name and text on screen, a line each.
  std::string everything();

  /// How many frames the window has drawn.
  int64_t frames();
  /// Waits for the window to close by itself, and returns its exit status.
  int waitForExit();

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace tilescope::test
