#include "test/ui/Ui.h"

#include "test/tools/Screen.h"
#include "test/ui/CloseButton.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::test {

struct Ui::State {
  State(const std::vector<std::string> &arguments, const std::string &configFolder,
        const std::string &program)
      : window(screen, arguments, configFolder, program) {}

  void await(llvm::StringRef what, llvm::function_ref<bool()> holds) {
    if (llvm::Error error = window.waitUntil(holds))
      FAIL("waiting for " << what.str() << ": " << llvm::toString(std::move(error)) << "\n"
                          << window.describe());
  }

  void settle() {
    await("the window to finish its work", [&] { return window.flag("settled"); });
  }

  void send(std::vector<std::string> arguments) {
    if (llvm::Error error = window.send(std::move(arguments)))
      FAIL(llvm::toString(std::move(error)) << "\n" << window.describe());
  }

  /// Something that is there while the window is busy, such as Cancel, is not waited past.
  void moveTo(llvm::StringRef name, double x, double y) {
    bool wasThere = false;
    await(name, [&] { return (wasThere = window.probe(name)) || window.flag("settled"); });
    if (!wasThere)
      await(name, [&] { return window.probe(name); });
    const llvm::json::Array &box = *window.probe(name);
    auto between = [&](int from, double share) {
      double low = *box[from].getAsNumber(), high = *box[from + 2].getAsNumber();
      return std::to_string(static_cast<int>(low + (high - low) * share));
    };
    send({"mousemove", between(1, x), between(2, y)});
  }

  Screen screen;
  WindowProcess window;
};

bool Ui::available() { return Screen::available(); }

Ui::Ui(const std::vector<std::string> &arguments, const std::string &configFolder,
       const std::string &program)
    : state(std::make_unique<State>(arguments, configFolder, program)) {
  state->await("the first frame", [&] { return state->window.number("frames") > 0; });
  // A test of a hang starts on a window that never settles.
  auto patience = std::chrono::steady_clock::now() + std::chrono::seconds(4);
  state->await("the input", [&] {
    return state->window.flag("settled") || std::chrono::steady_clock::now() > patience;
  });
  state->send({"mousemove", "2", "2"});
}

Ui::~Ui() = default;

void Ui::key(llvm::StringRef keys) {
  for (llvm::StringRef each : llvm::split(keys, ' '))
    state->send({"key", each.str()});
}

void Ui::type(llvm::StringRef text) {
  state->send({"type", "--delay", "0", "--args", "1", text.str()});
}

void Ui::hover(llvm::StringRef name, double x, double y) { state->moveTo(name, x, y); }

void Ui::click(llvm::StringRef name, double x, double y) {
  for (llvm::StringRef place : {"", "second "})
    if (name.starts_with(place.str() + "tab ") && !state->window.probe(name) && !has(name))
      click(place.str() + "more tabs");
  hover(name, x, y);
  state->send({"click", "1"});
}

void Ui::rightClick(llvm::StringRef name, double x, double y) {
  hover(name, x, y);
  state->send({"click", "3"});
}

void Ui::wheel(int notches) {
  state->send({"click", "--repeat", std::to_string(std::abs(notches)), "--delay", "1",
               notches > 0 ? "4" : "5"});
}

void Ui::command(llvm::StringRef title) {
  key("ctrl+p");
  type(title.take_while([](char c) { return llvm::isASCII(c); }));
  key("Return");
}

void Ui::close() {
  REQUIRE(pressCloseButtons(state->screen.name()));
  state->send({});
}

void Ui::signal(int number) { state->window.signal(number); }

std::array<double, 4> Ui::box(llvm::StringRef name) {
  text(name);
  const llvm::json::Array &probe = *state->window.probe(name);
  return {*probe[1].getAsNumber(), *probe[2].getAsNumber(), *probe[3].getAsNumber(),
          *probe[4].getAsNumber()};
}

void Ui::waitFor(llvm::StringRef name, llvm::StringRef part) {
  state->await(name.str() + " to show '" + part.str() + "'", [&] {
    const llvm::json::Array *probe = state->window.probe(name);
    return probe && probe->front().getAsString()->contains(part);
  });
}

std::string Ui::text(llvm::StringRef name) {
  if (!has(name))
    FAIL("'" << name.str() << "' is not on screen\n" << state->window.describe());
  return state->window.probe(name)->front().getAsString()->str();
}

bool Ui::has(llvm::StringRef name) {
  state->settle();
  return state->window.probe(name) != nullptr;
}

std::string Ui::everything() {
  state->settle();
  return state->window.describe();
}

int64_t Ui::frames() {
  state->settle();
  return static_cast<int64_t>(state->window.number("frames"));
}

int Ui::waitForExit() { return state->window.waitForExit(); }

} // namespace tilescope::test
