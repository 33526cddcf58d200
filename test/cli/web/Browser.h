#pragma once

#include "test/support/Test.h"

namespace tilescope::test {

struct Device {
  int width = 1280, height = 800;
  /// A phone has a finger in place of a mouse.
  bool isPhone = false;
};
constexpr Device desktop, phone{390, 844, true};

/// Headless Chromium on local files, driven through its DevTools pipe. It resolves no host name.
/// An `element` is an expression of the page, which may use its `one` and `all`.
class Browser {
public:
  static bool available() { return !findProgram("chromium").empty(); }

  Browser();
  Browser(const Browser &) = delete;
  ~Browser();

  /// `file` may end in a fragment.
  void open(const std::string &file, Device device = desktop);
  void useDarkMode(bool dark);

  std::string evaluate(const std::string &expression);
  void waitFor(const std::string &condition);
  /// What can be seen of the first element that matches, and is not on a hidden page.
  std::string text(const std::string &selector = "main");
  /// The first element that matches and is not hidden. It waits for one.
  std::string shown(const std::string &selector);
  /// Whether nothing sticks out sideways, no text is too small to read, and the contents have most
  /// of a phone's width. Otherwise it says what is amiss.
  std::string layoutFaults();

  void press(const std::string &key);
  /// In place of what the field holds.
  void type(const std::string &selector, const std::string &text);
  /// With the mouse or the finger.
  void click(const std::string &selector);
  /// Takes the mouse to a point in the units of a picture, or taps there.
  void pointAt(const std::string &figure, double x, double y);
  void clickAt(const std::string &figure, double x, double y);

  /// The addresses that the pages asked for, and their errors.
  std::vector<std::string> requests, errors;

private:
  llvm::json::Object receive();
  llvm::json::Object call(const char *method, llvm::json::Object parameters);
  void aimAt(const std::string &figure, double x, double y);
  /// Sends mouse events of these types to the page's point `aim`.
  void sendMouse(std::initializer_list<const char *> types);

  Scratch profile;
  Device device;
  int process = 0, channel = -1;
  int64_t calls = 0;
  std::string session, inbox;
};

/// A web page, followed by all the texts that it holds compressed.
std::string unpacked(llvm::StringRef page);

} // namespace tilescope::test
