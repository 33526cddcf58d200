#include "app/gui/platform/InputQueue.h"

#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

#include <GLFW/glfw3.h>
#include <map>

namespace tilescope::gui {

static std::string pressedChord;

bool keyPressed(llvm::StringRef chord) { return pressedChord == chord; }

static int modifierOf(int key) {
  switch (key) {
  case GLFW_KEY_LEFT_CONTROL:
  case GLFW_KEY_RIGHT_CONTROL:
    return GLFW_MOD_CONTROL;
  case GLFW_KEY_LEFT_SHIFT:
  case GLFW_KEY_RIGHT_SHIFT:
    return GLFW_MOD_SHIFT;
  default:
    return 0;
  }
}

static std::string nameOf(int key) {
  static const std::map<int, const char *> names{
      {GLFW_KEY_UP, "Up"},          {GLFW_KEY_DOWN, "Down"},
      {GLFW_KEY_LEFT, "Left"},      {GLFW_KEY_RIGHT, "Right"},
      {GLFW_KEY_HOME, "Home"},      {GLFW_KEY_END, "End"},
      {GLFW_KEY_PAGE_UP, "PageUp"}, {GLFW_KEY_PAGE_DOWN, "PageDown"},
      {GLFW_KEY_ENTER, "Enter"},    {GLFW_KEY_ESCAPE, "Escape"},
      {GLFW_KEY_TAB, "Tab"},        {GLFW_KEY_SPACE, "Space"},
      {GLFW_KEY_DELETE, "Delete"},  {GLFW_KEY_BACKSPACE, "Backspace"},
      {GLFW_KEY_MENU, "Menu"},      {GLFW_KEY_PAUSE, "Pause"}};
  if (auto found = names.find(key); found != names.end())
    return found->second;
  if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F25)
    return "F" + std::to_string(key - GLFW_KEY_F1 + 1);
  return key > GLFW_KEY_SPACE && key <= GLFW_KEY_GRAVE_ACCENT ? std::string(1, key) : "";
}

KeyEvent makeKeyEvent(int key, int scancode, int action, int modifiers) {
  if (key == GLFW_KEY_KP_ENTER)
    key = GLFW_KEY_ENTER;
  if (const char *letter = glfwGetKeyName(key, scancode); letter && llvm::isAlpha(letter[0]))
    key = static_cast<unsigned char>(llvm::toUpper(letter[0]));
  // X11 reports the modifiers as they were before the event.
  modifiers = action == GLFW_RELEASE ? modifiers & ~modifierOf(key) : modifiers | modifierOf(key);
  std::string chord = nameOf(key);
  if (!chord.empty())
    chord = std::string(modifiers & GLFW_MOD_CONTROL ? "Ctrl+" : "") +
            (modifiers & GLFW_MOD_ALT ? "Alt+" : "") +
            (modifiers & GLFW_MOD_SHIFT ? "Shift+" : "") + chord;
  return {key, action, modifiers, chord};
}

/// Whether all that the key does to ImGui is type a character.
static bool onlyTypes(const KeyEvent &event) {
  return event.key > GLFW_KEY_SPACE && event.key <= GLFW_KEY_GRAVE_ACCENT &&
         !(event.modifiers & GLFW_MOD_CONTROL);
}

bool InputQueue::feed(const KeyEvent &event,
                      llvm::function_ref<bool(const std::string &)> takeChord) {
  feedModifiers(event.modifiers);
  if (event.action == GLFW_RELEASE) {
    feedKey(event.key, false);
    lastKeyTaken = false;
    return event.key != heldKey || std::exchange(heldKey, 0) == 0;
  }
  if (event.chord.empty())
    return true;
  lastKeyTaken = takeChord(event.chord);
  if (lastKeyTaken)
    return false;
  pressedChord = event.chord;
  if (onlyTypes(event))
    return ImGui::GetIO().WantTextInput;
  feedKey(event.key, true);
  heldKey = event.key;
  return false;
}

void InputQueue::feedFrame(llvm::function_ref<bool(const std::string &)> takeChord) {
  pressedChord.clear();
  bool moved = false, typed = false;
  for (bool more = true; more && !events.empty(); events.pop_front()) {
    const Event &event = events.front();
    if (const auto *key = std::get_if<KeyEvent>(&event)) {
      if (typed && !onlyTypes(*key) && !key->chord.empty())
        return;
      more = feed(*key, takeChord);
    } else if (const auto *character = std::get_if<CharacterEvent>(&event)) {
      if (!lastKeyTaken)
        ImGui::GetIO().AddInputCharacter(character->character);
      typed = true;
    } else if (const auto *move = std::get_if<MoveEvent>(&event)) {
      feedMousePosition(move->x, move->y);
      moved = true;
    } else if (moved || typed) {
      return; // What lies under the mouse has to know that first.
    } else if (const auto *wheel = std::get_if<WheelEvent>(&event)) {
      feedWheel(wheel->x, wheel->y);
    } else if (const auto *button = std::get_if<ButtonEvent>(&event)) {
      feedModifiers(button->modifiers);
      feedMouseButton(button->button, button->down);
      unsigned bit = 1U << button->button;
      heldButtons = button->down ? heldButtons | bit : heldButtons & ~bit;
      more = false;
    }
  }
}

} // namespace tilescope::gui
