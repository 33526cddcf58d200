#include "app/gui/platform/ImGuiVersion.h"

#include <GLFW/glfw3.h>
#include <imgui_internal.h>
#include <utility>

#if __has_include(<backends/imgui_impl_opengl3.h>)
#include <backends/imgui_impl_opengl3.h>
#else
#include <imgui_impl_opengl3.h>
#endif

namespace tilescope::gui {

/// The keys that ImGui's own controls answer to.
static constexpr std::pair<int, ImGuiKey> keys[] = {{GLFW_KEY_TAB, ImGuiKey_Tab},
                                                    {GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
                                                    {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
                                                    {GLFW_KEY_UP, ImGuiKey_UpArrow},
                                                    {GLFW_KEY_DOWN, ImGuiKey_DownArrow},
                                                    {GLFW_KEY_PAGE_UP, ImGuiKey_PageUp},
                                                    {GLFW_KEY_PAGE_DOWN, ImGuiKey_PageDown},
                                                    {GLFW_KEY_HOME, ImGuiKey_Home},
                                                    {GLFW_KEY_END, ImGuiKey_End},
                                                    {GLFW_KEY_INSERT, ImGuiKey_Insert},
                                                    {GLFW_KEY_DELETE, ImGuiKey_Delete},
                                                    {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
                                                    {GLFW_KEY_SPACE, ImGuiKey_Space},
                                                    {GLFW_KEY_ENTER, ImGuiKey_Enter},
                                                    {GLFW_KEY_ESCAPE, ImGuiKey_Escape},
                                                    {GLFW_KEY_A, ImGuiKey_A},
                                                    {GLFW_KEY_C, ImGuiKey_C},
                                                    {GLFW_KEY_V, ImGuiKey_V},
                                                    {GLFW_KEY_X, ImGuiKey_X},
                                                    {GLFW_KEY_Y, ImGuiKey_Y},
                                                    {GLFW_KEY_Z, ImGuiKey_Z}};

static const char *readClipboard() {
  const char *text = glfwGetClipboardString(nullptr);
  return text ? text : "";
}

#if IMGUI_VERSION_NUM >= 19110
static void connectClipboard() {
  ImGuiPlatformIO &io = ImGui::GetPlatformIO();
  io.Platform_GetClipboardTextFn = [](ImGuiContext *) { return readClipboard(); };
  io.Platform_SetClipboardTextFn = [](ImGuiContext *, const char *text) {
    glfwSetClipboardString(nullptr, text);
  };
}
#else
static void connectClipboard() {
  ImGuiIO &io = ImGui::GetIO();
  io.GetClipboardTextFn = [](void *) { return readClipboard(); };
  io.SetClipboardTextFn = [](void *, const char *text) { glfwSetClipboardString(nullptr, text); };
}
#endif

#if IMGUI_VERSION_NUM >= 18900
void connectImGui() {
  connectClipboard();
  // `InputQueue` already hands out one change a frame.
  ImGui::GetIO().ConfigInputTrickleEventQueue = false;
}

void feedKey(int key, bool down) {
  for (auto [ours, theirs] : keys)
    if (ours == key)
      ImGui::GetIO().AddKeyEvent(theirs, down);
}

void feedModifiers(int modifiers) {
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, modifiers & GLFW_MOD_CONTROL);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Shift, modifiers & GLFW_MOD_SHIFT);
}

void feedMousePosition(float x, float y) { ImGui::GetIO().AddMousePosEvent(x, y); }
void feedMouseButton(int button, bool down) { ImGui::GetIO().AddMouseButtonEvent(button, down); }
void feedWheel(float x, float y) { ImGui::GetIO().AddMouseWheelEvent(x, y); }
#else
void connectImGui() {
  connectClipboard();
  for (auto [ours, theirs] : keys)
    ImGui::GetIO().KeyMap[theirs] = ours;
}

void feedKey(int key, bool down) {
  if (key >= 0)
    ImGui::GetIO().KeysDown[key] = down;
}

void feedModifiers(int modifiers) {
  ImGui::GetIO().KeyCtrl = modifiers & GLFW_MOD_CONTROL;
  ImGui::GetIO().KeyShift = modifiers & GLFW_MOD_SHIFT;
}

void feedMousePosition(float x, float y) { ImGui::GetIO().MousePos = {x, y}; }
void feedMouseButton(int button, bool down) { ImGui::GetIO().MouseDown[button] = down; }
void feedWheel(float x, float y) {
  ImGui::GetIO().MouseWheelH += x;
  ImGui::GetIO().MouseWheel += y;
}
#endif

#if IMGUI_VERSION_NUM >= 19200
void pushFont(ImFont *font, float size) { ImGui::PushFont(font, size); }

void dropFonts() {
  ImGui::GetIO().Fonts->ClearFonts();
  ImGui::GetStyle().FontSizeBase = 0;
}
#else
void pushFont(ImFont *font, float) { ImGui::PushFont(font); }

void dropFonts() {
  ImGui::GetIO().Fonts->Clear();
  // The next frame uploads the new atlas. To destroy only the device objects would not do: the
  // back end then takes its new, empty vertex buffer to be as large as the old one.
  stopRenderer();
  startRenderer();
}
#endif

ImTextureID textureId(uint32_t glTexture) { return (ImTextureID)uintptr_t{glTexture}; }

bool beginPadded(const char *id, ImVec2 size, ImGuiWindowFlags flags) {
#if IMGUI_VERSION_NUM >= 19090
  return ImGui::BeginChild(
      id, size, ImGuiChildFlags_AlwaysUseWindowPadding | ImGuiChildFlags_NavFlattened, flags);
#else
  return ImGui::BeginChild(id, size, false,
                           flags | ImGuiWindowFlags_AlwaysUseWindowPadding |
                               ImGuiWindowFlags_NavFlattened);
#endif
}

void raiseWindow() { ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow()); }

void startRenderer() { ImGui_ImplOpenGL3_Init("#version 130"); }
void startRendererFrame() { ImGui_ImplOpenGL3_NewFrame(); }
void renderFrame() { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }
void stopRenderer() { ImGui_ImplOpenGL3_Shutdown(); }

} // namespace tilescope::gui
