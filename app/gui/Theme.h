#pragma once

#include "core/model/Mark.h"

#include <imgui.h>

namespace tilescope::gui {

struct Theme {
  bool dark = true;
  /// From the back to the front: the window, a pane, a control or a card on it.
  ImU32 backdrop, panel, raised, hovered, border;
  ImU32 text, muted, faint;
  ImU32 accent, onAccent, good, warning, bad;
  /// The colours of code.
  ImU32 op, value, type, attribute, symbol, number, string, keyword;

  ImU32 color(Tone tone) const;
};

const Theme &theme();
/// `color` with its opacity multiplied.
ImU32 faded(ImU32 color, float opacity);

/// A length at the display's scale. Every size in the window goes through it.
float px(float length);
inline ImVec2 px(float x, float y) { return {px(x), px(y)}; }

/// Beyond Latin and Greek letters they have: – — ‘ ’ “ ” • … ← ↑ → ↓ − ≈ ≠ ≤ ≥ ✓ ✗ ▶ ●.
enum class Font : uint8_t {
  Text,
  Small,
  Strong,
  Heading,
  Title,
  Code,
  LargeText,
  LargeStrong,
  LargeCode
};
ImFont *font(Font which);
float fontSize(Font which);

/// Draws in a font while it lives.
class WithFont {
public:
  explicit WithFont(Font which);
  WithFont(const WithFont &) = delete;
  ~WithFont() { ImGui::PopFont(); }
};

/// Takes effect at once. Call it between frames.
void applyTheme(bool dark, float scale);

} // namespace tilescope::gui

#ifndef IMGUI_DEFINE_MATH_OPERATORS
inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float factor) { return {a.x * factor, a.y * factor}; }
#endif
