// All that differs between Dear ImGui 1.86 and 1.92.
#pragma once

#include <cstdint>
#include <imgui.h>

namespace tilescope::gui {

/// Sets up the keys and the clipboard of a new context.
void connectImGui();

/// Input for the next frame. Keys, modifiers and buttons are numbered as in GLFW.
void feedKey(int key, bool down);
void feedModifiers(int modifiers);
void feedMousePosition(float x, float y);
void feedMouseButton(int button, bool down);
void feedWheel(float x, float y);

void pushFont(ImFont *font, float size);
/// Call it before the atlas is filled anew.
void dropFonts();
ImTextureID textureId(uint32_t glTexture);

/// A child window that has the style's padding and that the arrow keys can walk into.
bool beginPadded(const char *id, ImVec2 size, ImGuiWindowFlags flags = 0);

/// Draws the current window above all others, dialogs too, and leaves the focus where it is.
void raiseWindow();

/// ImGui's OpenGL back end, whose header has no fixed place.
void startRenderer();
void startRendererFrame();
void renderFrame();
void stopRenderer();

} // namespace tilescope::gui
