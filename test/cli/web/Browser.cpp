#include "test/cli/web/Browser.h"

#include "core/base/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Compression.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace json = llvm::json;

namespace tilescope::test {

Browser::Browser() {
  int ends[2];
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
  channel = ends[0];
  int theirs = fcntl(ends[1], F_DUPFD_CLOEXEC, 5);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int descriptor : {3, 4})
    posix_spawn_file_actions_adddup2(&actions, theirs, descriptor);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::vector<std::string> words{findProgram("chromium"),
                                 "--headless",
                                 "--no-sandbox",
                                 "--disable-gpu",
                                 "--remote-debugging-pipe",
                                 "--disable-background-networking",
                                 "--disable-component-update",
                                 "--no-proxy-server",
                                 "--host-resolver-rules=MAP * ~NOTFOUND",
                                 "--user-data-dir=" + profile.path(),
                                 "about:blank"};
  std::vector<char *> arguments(words.size() + 1);
  llvm::transform(words, arguments.begin(), [](std::string &word) { return word.data(); });
  int error = posix_spawn(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  close(theirs);
  REQUIRE(error == 0);

  json::Object target = call("Target.createTarget", json::Object{{"url", "about:blank"}});
  session = *call("Target.attachToTarget",
                  json::Object{{"targetId", target["targetId"]}, {"flatten", true}})
                 .getString("sessionId");
  for (const char *domain : {"Runtime.enable", "Network.enable", "Log.enable"})
    call(domain, {});
}

Browser::~Browser() {
  // It quits when its pipe closes.
  close(channel);
  waitpid(process, nullptr, 0);
}

json::Object Browser::receive() {
  for (char buffer[1 << 14]; inbox.find('\0') == std::string::npos;) {
    ssize_t count = read(channel, buffer, sizeof buffer);
    REQUIRE(count > 0);
    inbox.append(buffer, count);
  }
  std::string text = inbox.c_str();
  inbox.erase(0, text.size() + 1);
  json::Object message = *unwrap(json::parse(text)).getAsObject();
  llvm::StringRef event = message.getString("method").value_or("");
  if (event == "Network.requestWillBeSent")
    requests.push_back(message.getObject("params")->getObject("request")->getString("url")->str());
  if (event == "Runtime.exceptionThrown" || event == "Log.entryAdded")
    errors.push_back(text);
  return message;
}

json::Object Browser::call(const char *method, json::Object parameters) {
  json::Object request{{"id", ++calls}, {"method", method}, {"params", std::move(parameters)}};
  if (!session.empty())
    request["sessionId"] = session;
  std::string text = formatText("{0}", json::Value(std::move(request)));
  REQUIRE(send(channel, text.c_str(), text.size() + 1, MSG_NOSIGNAL) == ssize_t(text.size() + 1));
  json::Object reply;
  while ((reply = receive()).getInteger("id") != calls) {
  }
  INFO(method << ": " << formatText("{0}", json::Value(json::Object(reply))));
  // A page that is being left answers nothing.
  if (!reply.getObject("result") && llvm::StringRef(method) == "Runtime.evaluate")
    return json::Object{{"result", json::Object{{"description", "the page is gone"}}}};
  REQUIRE(reply.getObject("result"));
  return *reply.getObject("result");
}

void Browser::open(const std::string &file, Device given) {
  device = given;
  call("Page.navigate", json::Object{{"url", "about:blank"}});
  call("Emulation.setDeviceMetricsOverride", json::Object{{"width", device.width},
                                                          {"height", device.height},
                                                          {"deviceScaleFactor", 1},
                                                          {"mobile", device.isPhone}});
  call("Emulation.setTouchEmulationEnabled", json::Object{{"enabled", device.isPhone}});
  call("Page.navigate", json::Object{{"url", "file://" + file}});
  waitFor("location.protocol == 'file:' && document.readyState == 'complete'");
}

void Browser::useDarkMode(bool dark) {
  json::Object feature{{"name", "prefers-color-scheme"}, {"value", dark ? "dark" : "light"}};
  call("Emulation.setEmulatedMedia", json::Object{{"features", json::Array{std::move(feature)}}});
}

std::string Browser::evaluate(const std::string &expression) {
  json::Object reply =
      call("Runtime.evaluate",
           json::Object{{"expression", "(async () => String(await (" + expression + ")))()"},
                        {"awaitPromise", true}});
  const json::Object &result = *reply.getObject("result");
  return result.getString("value").value_or(result.getString("description").value_or("")).str();
}

void Browser::waitFor(const std::string &condition) {
  for (int tries = 0; tries < 1500 && evaluate(condition) != "true"; ++tries)
    usleep(20000);
  INFO(condition);
  REQUIRE(evaluate(condition) == "true");
}

std::string Browser::shown(const std::string &selector) {
  std::string element =
      formatText("[...document.querySelectorAll({0})].find(each => each.checkVisibility())",
                 json::Value(selector));
  waitFor(element + " !== undefined");
  return element;
}

std::string Browser::text(const std::string &selector) {
  return evaluate(shown(selector) + ".innerText");
}

std::string Browser::layoutFaults() {
  evaluate("window.deviceWidth = " + std::to_string(device.width));
  waitFor("[...document.querySelectorAll('figure, .code')].every(each => !each.checkVisibility() "
          "|| each.firstChild !== null)");
  return evaluate(R"js((() => {
    const seen = selector => [...document.querySelectorAll(selector)].filter(each => each.checkVisibility());
    const faults = [];
    if (document.documentElement.scrollWidth > deviceWidth) faults.push("the page scrolls sideways");
    for (const each of seen("h2, figure, .code"))
      if (each.clientWidth < 260) faults.push(each.tagName + " is " + each.clientWidth + " wide");
    for (const svg of seen("figure svg"))
      if (svg.getScreenCTM().a < 0.8) faults.push("a picture is shrunk to " + svg.getScreenCTM().a);
    return faults;
  })())js");
}

void Browser::press(const std::string &key) {
  for (const char *type : {"keyDown", "keyUp"})
    call("Input.dispatchKeyEvent", json::Object{{"type", type}, {"key", key}});
}

void Browser::type(const std::string &selector, const std::string &text) {
  evaluate(formatText("({0}.focus(), {0}.select())", shown(selector)));
  call("Input.insertText", json::Object{{"text", text}});
}

void Browser::sendMouse(std::initializer_list<const char *> types) {
  double x = std::stod(evaluate("aim.x")), y = std::stod(evaluate("aim.y"));
  if (device.isPhone) {
    call("Input.dispatchTouchEvent",
         json::Object{{"type", "touchStart"},
                      {"touchPoints", json::Array{json::Object{{"x", x}, {"y", y}}}}});
    call("Input.dispatchTouchEvent",
         json::Object{{"type", "touchEnd"}, {"touchPoints", json::Array{}}});
  } else {
    for (const char *type : types)
      call("Input.dispatchMouseEvent",
           json::Object{{"type", type},
                        {"x", x},
                        {"y", y},
                        {"clickCount", 1},
                        {"button", llvm::StringRef(type) == "mouseMoved" ? "none" : "left"}});
  }
  evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

void Browser::click(const std::string &selector) {
  evaluate(formatText("({0}.scrollIntoView({{block: 'center'}), box = {0}.getClientRects()[0], "
                      "aim = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2))",
                      shown(selector)));
  sendMouse({"mouseMoved", "mousePressed", "mouseReleased"});
}

void Browser::aimAt(const std::string &figure, double x, double y) {
  evaluate(formatText("(place = () => new DOMPoint({1}, {2}).matrixTransform({0}.getScreenCTM()), "
                      "scrollBy(0, place().y - innerHeight / 2), aim = place())",
                      shown(figure + " svg"), x, y));
}

void Browser::pointAt(const std::string &figure, double x, double y) {
  aimAt(figure, x, y);
  sendMouse({"mouseMoved"});
}

void Browser::clickAt(const std::string &figure, double x, double y) {
  aimAt(figure, x, y);
  sendMouse({"mouseMoved", "mousePressed", "mouseReleased"});
}

std::string unpacked(llvm::StringRef page) {
  std::string all = page.str();
  llvm::SmallVector<uint8_t, 0> room(size_t(64) << 20);
  for (llvm::StringRef part : llvm::drop_begin(llvm::split(page, "<template id=stored-"))) {
    std::vector<char> bytes;
    REQUIRE(
        llvm::toString(llvm::decodeBase64(part.split('>').second.split('<').first, bytes)).empty());
    size_t size = room.size();
    llvm::ArrayRef packed = llvm::arrayRefFromStringRef({bytes.data(), bytes.size()});
    REQUIRE(llvm::toString(llvm::compression::zlib::decompress(packed, room.data(), size)).empty());
    // Without the colours of a listing's tokens.
    llvm::copy_if(llvm::ArrayRef(room).take_front(size), std::back_inserter(all),
                  [](uint8_t byte) { return byte >= ' ' || byte == '\n'; });
  }
  return all;
}

} // namespace tilescope::test
