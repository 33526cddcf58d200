#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"

#include <deque>
#include <string>
#include <variant>

namespace tilescope::gui {

struct KeyEvent {
  /// As GLFW numbers them. `modifiers` are those that hold after the event.
  int key = 0, action = 0, modifiers = 0;
  /// `Ctrl+Shift+P`, or empty for a modifier.
  std::string chord;
};
struct CharacterEvent {
  unsigned character = 0;
};
struct MoveEvent {
  float x = 0, y = 0;
};
struct ButtonEvent {
  int button = 0, modifiers = 0;
  bool down = false;
};
struct WheelEvent {
  float x = 0, y = 0;
};

/// Makes the event for one of GLFW's key callbacks. Letters follow the user's keyboard layout.
KeyEvent makeKeyEvent(int key, int scancode, int action, int modifiers);

/// ImGui samples its input once a frame, and would miss a press that ends within one. This keeps
/// events in order and hands out no more than a frame can tell apart.
class InputQueue {
public:
  using Event = std::variant<KeyEvent, CharacterEvent, MoveEvent, ButtonEvent, WheelEvent>;

  void push(Event event) { events.push_back(std::move(event)); }
  bool empty() const { return events.empty(); }
  /// Whether a key or a button is down, so that ImGui needs frames to repeat it.
  bool held() const { return heldKey != 0 || heldButtons != 0; }

  /// Feeds ImGui for one frame. A chord for which `takeChord` returns true does not reach it.
  void feedFrame(llvm::function_ref<bool(const std::string &)> takeChord);

private:
  /// Returns whether the frame can take more.
  bool feed(const KeyEvent &event, llvm::function_ref<bool(const std::string &)> takeChord);

  std::deque<Event> events;
  int heldKey = 0;
  unsigned heldButtons = 0;
  bool lastKeyTaken = false;
};

} // namespace tilescope::gui
