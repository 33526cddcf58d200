#pragma once

#include "app/gui/platform/InputQueue.h"

#include "llvm/Support/Error.h"

#include <imgui.h>
#include <map>
#include <memory>
#include <vector>

struct GLFWwindow;
struct GLFWcursor;

namespace tilescope::gui {

/// The system's window, with an ImGui context that draws into it. Sizes are in pixels.
class Display {
public:
  /// The size is before scaling, and is cut to the screen's. A `scale` of 0 is the screen's own.
  static llvm::Expected<std::unique_ptr<Display>> open(ImVec2 size, float scale);
  ~Display();

  /// Takes in events, and sleeps up to `seconds` for the first.
  void waitForEvents(double seconds);
  void beginFrame();
  /// Where `pixels` is given, it gets the frame as RGB rows from the bottom up.
  void endFrame(std::vector<uint8_t> *pixels = nullptr);

  ImVec2 size() const;
  float scale() const;
  void setTitle(const std::string &title);
  /// Takes the whole of the screen that the window is on, or goes back to where it was.
  void fillScreen(bool fills);

  InputQueue input;
  /// What has happened since these were last cleared.
  std::vector<std::string> dropped;
  bool damaged = true, closeRequested = false;

private:
  Display(GLFWwindow *window, float scale);
  void listen();

  GLFWwindow *window;
  float fixedScale;
  double lastFrameTime = 0;
  std::string shownTitle;
  /// Where the window was before it filled the screen.
  struct {
    int x = 0, y = 0, width = 0, height = 0;
  } windowed;
  std::map<ImGuiMouseCursor, GLFWcursor *> cursors;
  ImGuiMouseCursor shownCursor = ImGuiMouseCursor_Arrow;
};

} // namespace tilescope::gui
