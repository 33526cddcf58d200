#include "test/ui/CloseButton.h"

#include <X11/Xlib.h>
#include <span>

namespace tilescope::test {

bool pressCloseButtons(const std::string &displayName) {
  Display *display = XOpenDisplay(displayName.c_str());
  if (!display)
    return false;
  Window root = 0, parent = 0, *windows = nullptr;
  unsigned count = 0;
  XQueryTree(display, XDefaultRootWindow(display), &root, &parent, &windows, &count);
  for (Window window : std::span(windows, count)) {
    XEvent event{.xclient = {.type = ClientMessage,
                             .window = window,
                             .message_type = XInternAtom(display, "WM_PROTOCOLS", False),
                             .format = 32}};
    event.xclient.data.l[0] = static_cast<long>(XInternAtom(display, "WM_DELETE_WINDOW", False));
    XSendEvent(display, window, False, NoEventMask, &event);
  }
  XFree(windows);
  XCloseDisplay(display);
  return true;
}

} // namespace tilescope::test
