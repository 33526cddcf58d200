#include "app/gui/platform/Display.h"

#include "app/gui/App.h"
#include "app/gui/Theme.h"
#include "app/gui/platform/ImGuiVersion.h"

#include <GLFW/glfw3.h>
#include <cfloat>
#include <span>

namespace tilescope::gui {

static std::mutex wakeMutex;
static bool wakeable = false, woken = false;

void wakeWindow() {
  std::scoped_lock lock(wakeMutex);
  woken = true;
  if (wakeable)
    glfwPostEmptyEvent();
}

static void setWakeable(bool value) {
  std::scoped_lock lock(wakeMutex);
  wakeable = value;
}

static llvm::Error lastError(llvm::StringRef advice) {
  const char *reason = nullptr;
  glfwGetError(&reason);
  return makeError("cannot open a window: {0}\n{1}", reason ? reason : "no reason given", advice);
}

/// Names the window as its desktop file is named, which gives it its icon.
static void hintIdentity() {
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "Tilescope");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "tilescope");
  // GLFW_WAYLAND_APP_ID. The library may be 3.4 where the headers were 3.3, which ignores it.
  constexpr int waylandAppId = 0x00026001;
  glfwWindowHintString(waylandAppId, "tilescope");
}

/// X11 measures windows in pixels, and Wayland in units that it scales itself. So the window is
/// made with GLFW_SCALE_TO_MONITOR, and how far it has grown from `size` tells which it is.
static void fitToScreen(GLFWwindow *window, ImVec2 size, float scale) {
  GLFWmonitor *monitor = glfwGetPrimaryMonitor();
  float screenScale = 1;
  if (monitor)
    glfwGetMonitorContentScale(monitor, &screenScale, nullptr);
  int width = 0;
  glfwGetWindowSize(window, &width, nullptr);
  float pixelsPerUnit = width == static_cast<int>(size.x) ? screenScale : 1;

  ImVec2 pixels = size * (scale > 0 ? scale : screenScale);
  if (const GLFWvidmode *screen = monitor ? glfwGetVideoMode(monitor) : nullptr)
    pixels = {std::min<float>(pixels.x, screen->width), std::min<float>(pixels.y, screen->height)};
  glfwSetWindowSize(window, pixels.x / pixelsPerUnit, pixels.y / pixelsPerUnit);
}

llvm::Expected<std::unique_ptr<Display>> Display::open(ImVec2 size, float scale) {
  if (!glfwInit())
    return lastError("The commands that --help lists need no display, and xvfb-run provides one "
                     "for --screenshot.");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, true);
  glfwWindowHint(GLFW_VISIBLE, false);
  hintIdentity();
  GLFWwindow *window = glfwCreateWindow(size.x, size.y, "Tilescope", nullptr, nullptr);
  if (!window)
    return lastError("The window needs OpenGL 3.0, which Mesa provides without a GPU.");
  fitToScreen(window, size, scale);
  glfwShowWindow(window);
  return std::unique_ptr<Display>(new Display(window, scale));
}

Display::Display(GLFWwindow *window, float scale) : window(window), fixedScale(scale) {
  glfwSetWindowSizeLimits(window, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);
  ImGui::CreateContext();
  ImGuiIO &io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigFlags |= ImGuiConfigFlags_NavEnableKeyboard;
  io.ConfigInputTextCursorBlink = false;
  connectImGui();
  startRenderer();
  listen();
  setWakeable(true);
}

Display::~Display() {
  setWakeable(false);
  stopRenderer();
  ImGui::DestroyContext();
  glfwTerminate();
}

static Display &displayOf(GLFWwindow *window) {
  return *static_cast<Display *>(glfwGetWindowUserPointer(window));
}

void Display::listen() {
  glfwSetWindowUserPointer(window, this);
  glfwSetKeyCallback(window, [](GLFWwindow *from, int key, int scancode, int action, int mods) {
    displayOf(from).input.push(makeKeyEvent(key, scancode, action, mods));
  });
  glfwSetCharCallback(window, [](GLFWwindow *from, unsigned character) {
    displayOf(from).input.push(CharacterEvent{character});
  });
  glfwSetCursorPosCallback(window, [](GLFWwindow *from, double x, double y) {
    int width = 0;
    glfwGetWindowSize(from, &width, nullptr);
    float toPixels = displayOf(from).size().x / std::max(width, 1);
    displayOf(from).input.push(MoveEvent{float(x) * toPixels, float(y) * toPixels});
  });
  glfwSetCursorEnterCallback(window, [](GLFWwindow *from, int entered) {
    if (!entered && !displayOf(from).input.held())
      displayOf(from).input.push(MoveEvent{-FLT_MAX, -FLT_MAX});
  });
  glfwSetMouseButtonCallback(window, [](GLFWwindow *from, int button, int action, int mods) {
    if (button < ImGuiMouseButton_COUNT)
      displayOf(from).input.push(ButtonEvent{button, mods, action == GLFW_PRESS});
  });
  glfwSetScrollCallback(window, [](GLFWwindow *from, double x, double y) {
    displayOf(from).input.push(WheelEvent{float(x), float(y)});
  });
  glfwSetDropCallback(window, [](GLFWwindow *from, int count, const char **paths) {
    displayOf(from).dropped.assign(paths, paths + count);
  });
  glfwSetWindowRefreshCallback(window, [](GLFWwindow *from) { displayOf(from).damaged = true; });
  glfwSetFramebufferSizeCallback(
      window, [](GLFWwindow *from, int, int) { displayOf(from).damaged = true; });
  glfwSetWindowCloseCallback(window, [](GLFWwindow *from) {
    glfwSetWindowShouldClose(from, false);
    // It may have a question to ask.
    if (glfwGetWindowAttrib(from, GLFW_ICONIFIED))
      glfwRestoreWindow(from);
    displayOf(from).closeRequested = true;
  });
}

void Display::waitForEvents(double seconds) {
  if (seconds > 0)
    glfwWaitEventsTimeout(seconds);
  else
    glfwPollEvents();
  std::scoped_lock lock(wakeMutex);
  damaged |= std::exchange(woken, false);
}

ImVec2 Display::size() const {
  int width = 0, height = 0;
  glfwGetFramebufferSize(window, &width, &height);
  return ImVec2(width, height);
}

float Display::scale() const {
  float scale = fixedScale;
  if (scale <= 0)
    glfwGetWindowContentScale(window, &scale, nullptr);
  return scale;
}

void Display::setTitle(const std::string &title) {
  if (std::exchange(shownTitle, title) != title)
    glfwSetWindowTitle(window, title.c_str());
}

/// The one that holds the point, else the primary one. Null where there is none.
static GLFWmonitor *monitorAt(int x, int y) {
  int count = 0;
  GLFWmonitor **monitors = glfwGetMonitors(&count);
  for (GLFWmonitor *monitor : std::span(monitors, count)) {
    int left = 0, top = 0, width = 0, height = 0;
    glfwGetMonitorWorkarea(monitor, &left, &top, &width, &height);
    if (x >= left && x < left + width && y >= top && y < top + height)
      return monitor;
  }
  return glfwGetPrimaryMonitor();
}

void Display::fillScreen(bool fills) {
  if (fills == (glfwGetWindowMonitor(window) != nullptr))
    return;
  auto &[x, y, width, height] = windowed;
  if (!fills)
    return glfwSetWindowMonitor(window, nullptr, x, y, width, height, GLFW_DONT_CARE);
  glfwGetWindowPos(window, &x, &y);
  glfwGetWindowSize(window, &width, &height);
  GLFWmonitor *monitor = monitorAt(x + width / 2, y + height / 2);
  // The projector keeps its picture while the teacher works on another screen.
  glfwSetWindowAttrib(window, GLFW_AUTO_ICONIFY, false);
  if (const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : nullptr)
    glfwSetWindowMonitor(window, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

void Display::beginFrame() {
  ImGuiIO &io = ImGui::GetIO();
  io.DisplaySize = size();
  double now = glfwGetTime();
  io.DeltaTime = std::max(now - std::exchange(lastFrameTime, now), 1e-4);
  startRendererFrame();
  ImGui::NewFrame();
}

void Display::endFrame(std::vector<uint8_t> *pixels) {
  static const std::map<ImGuiMouseCursor, int> shapes{
      {ImGuiMouseCursor_TextInput, GLFW_IBEAM_CURSOR},
      {ImGuiMouseCursor_Hand, GLFW_HAND_CURSOR},
      {ImGuiMouseCursor_ResizeEW, GLFW_HRESIZE_CURSOR},
      {ImGuiMouseCursor_ResizeNS, GLFW_VRESIZE_CURSOR}};
  if (ImGuiMouseCursor wanted = ImGui::GetMouseCursor();
      std::exchange(shownCursor, wanted) != wanted) {
    if (shapes.contains(wanted) && !cursors[wanted])
      cursors[wanted] = glfwCreateStandardCursor(shapes.at(wanted));
    glfwSetCursor(window, cursors[wanted]);
  }

  ImGui::Render();
  ImVec2 extent = ImGui::GetIO().DisplaySize;
  ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(theme().backdrop);
  glViewport(0, 0, extent.x, extent.y);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  renderFrame();
  if (pixels) {
    pixels->resize(size_t(extent.x) * size_t(extent.y) * 3);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, extent.x, extent.y, GL_RGB, GL_UNSIGNED_BYTE, pixels->data());
  }
  glfwSwapBuffers(window);
}

} // namespace tilescope::gui
