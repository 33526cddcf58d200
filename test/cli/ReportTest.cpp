#include "core/base/Error.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace tilescope;
using namespace tilescope::test;
namespace json = llvm::json;

namespace {

/// Headless Chromium on a local file, driven through its DevTools pipe. It resolves no host name.
class Browser {
public:
  explicit Browser(const std::string &file) {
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
                                   "--window-size=1400,1000",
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
    call("Page.navigate", json::Object{{"url", "file://" + file}});
    waitFor("location.hash != ''");
  }

  ~Browser() {
    // It quits when its pipe closes.
    close(channel);
    waitpid(process, nullptr, 0);
  }

  std::string evaluate(const std::string &expression) {
    json::Object reply =
        call("Runtime.evaluate", json::Object{{"expression", "String(" + expression + ")"}});
    return reply.getObject("result")->getString("value").value_or("").str();
  }
  void waitFor(const std::string &condition) {
    for (int tries = 0; tries < 3000 && evaluate(condition) != "true"; ++tries)
      usleep(20000);
    REQUIRE(evaluate(condition) == "true");
  }
  std::string shownText() { return evaluate("document.querySelector('main').innerText"); }
  void press(const std::string &key) {
    for (const char *type : {"keyDown", "keyUp"})
      call("Input.dispatchKeyEvent", json::Object{{"type", type}, {"key", key}});
  }
  /// Moves the mouse to a point in the units of the first picture on show.
  void hover(double x, double y) {
    waitFor("(svg = document.querySelector('section:not([hidden]) details:not(.errors) svg'))"
            "?.onmousemove != null");
    evaluate(formatText(
        "(svg.scrollIntoView(), p = new DOMPoint({0}, {1}).matrixTransform(svg.getScreenCTM()))", x,
        y));
    call("Input.dispatchMouseEvent", json::Object{{"type", "mouseMoved"},
                                                  {"x", std::stod(evaluate("p.x"))},
                                                  {"y", std::stod(evaluate("p.y"))}});
    waitFor("!document.getElementById('tip').hidden");
  }

  /// The addresses that the page asked for, and its errors.
  std::vector<std::string> requests, errors;

private:
  json::Object receive() {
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
      requests.push_back(
          message.getObject("params")->getObject("request")->getString("url")->str());
    if (event == "Runtime.exceptionThrown" || event == "Log.entryAdded")
      errors.push_back(text);
    return message;
  }

  json::Object call(const char *method, json::Object parameters) {
    json::Object request{{"id", ++calls}, {"method", method}, {"params", std::move(parameters)}};
    if (!session.empty())
      request["sessionId"] = session;
    std::string text = formatText("{0}", json::Value(std::move(request)));
    REQUIRE(send(channel, text.c_str(), text.size() + 1, MSG_NOSIGNAL) == ssize_t(text.size() + 1));
    json::Object reply;
    while ((reply = receive()).getInteger("id") != calls) {
    }
    REQUIRE(reply.getObject("result"));
    return *reply.getObject("result");
  }

  Scratch profile;
  pid_t process = 0;
  int channel = -1;
  int64_t calls = 0;
  std::string session, inbox;
};

/// Its names and strings hold markup, and padding with zeros changes its result.
constexpr const char *marked = R"mlir(
func.func @"</div></script><img src=x onerror=document.title=1>"(
    %a: tensor<6x5xf32>, %b: tensor<5x7xf32>, %c: tensor<6x7xf32>) -> tensor<6x7xf32>
    attributes {note = "<script>document.title='taken'</script><!-- &amp; </template>"} {
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<6x5xf32>, tensor<5x7xf32>) outs(%c : tensor<6x7xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %u = math.cos %x : f32
    %v = math.cos %y : f32
    %p = arith.mulf %u, %v : f32
    %s = arith.addf %z, %p : f32
    linalg.yield %s : f32
  } -> tensor<6x7xf32>
  return %r : tensor<6x7xf32>
})mlir";

} // namespace

TEST_CASE("report: a browser steps through it, hovers a layout, and shows markup as text") {
  SKIP_UNLESS(!findProgram("chromium").empty(), "needs chromium");
  Scratch scratch;
  std::string page = scratch.path("report.html");
  Result result = run({"tilescope", "report", scratch.write("<b>a&b.mlir", marked), "-o", page,
                       "-p", "cse,linalg-block-pack-matmul{block-factors=4,4,4},cse"});
  INFO(result.err);
  REQUIRE(result.status == 1);

  Browser browser(page);
  // It opens on the first wrong step.
  CHECK_HOLDS(browser.shownText(), "2. linalg-block-pack-matmul");
  CHECK_HOLDS(browser.shownText(), "Results: wrong");
  CHECK_HOLDS(browser.shownText(), "%r_2 = linalg.pack %a ");
  browser.waitFor("document.querySelector('.errors svg')?.textContent.includes('42 of 42 wrong')");
  browser.hover(30, 44);
  CHECK_HOLDS(browser.evaluate("document.getElementById('tip').textContent"),
              "A[0, 0]\n%r_2[0, 0, 0, 0]");
  CHECK(std::stoi(browser.evaluate("document.querySelectorAll('.ring').length")) >= 6);

  browser.press("ArrowLeft");
  CHECK_HOLDS(browser.shownText(), "changed nothing");
  browser.press("p");
  CHECK_HOLDS(browser.shownText(), "<script>document.title='taken'</script><!-- &amp; </template>");
  CHECK_HOLDS(browser.shownText(), "</div></script><img src=x");
  browser.press("n");
  CHECK(browser.evaluate("location.hash") == "#step-2");
  browser.press("End");
  CHECK_HOLDS(browser.shownText(), "3. cse");

  CHECK(browser.evaluate("document.title") == "<b>a&b.mlir · Tilescope");
  CHECK(browser.evaluate("[document.images.length, document.scripts.length]") == "0,1");
  CHECK(browser.requests == std::vector<std::string>{"file://" + page});
  CAPTURE(browser.errors);
  CHECK(browser.errors.empty());
}

TEST_CASE("report: it holds the reasons that patterns gave, and the conflicts") {
  Result declined =
      run({"tilescope", "report", sourcePath("samples/matmul_bf16.mlir"), "--no-check", "-o", "-",
           "-p", "linalg-block-pack-matmul{block-factors=32,32,32 allow-padding=false}"});
  CHECK(declined.status == 0);
  CHECK_HOLDS(declined.out, "expect packing full tiles only");
  CHECK_HOLDS(declined.out, "The steps were not run.");
  CHECK_FALSE(llvm::StringRef(declined.out).contains(">same<"));
  CHECK_FALSE(llvm::StringRef(declined.out).contains(sourcePath("samples")));

  Result clash = run({"tilescope", "report", "-", "-p", "none", "--no-check", "-o", "-"}, R"mlir(
#rows = #xegpu.layout<sg_layout = [2, 1], sg_data = [16, 32]>
#columns = #xegpu.layout<sg_layout = [1, 2], sg_data = [32, 16]>
gpu.module @m {
  gpu.func @copy(%from: memref<32x32xf32>, %to: memref<32x32xf32>) kernel {
    %a = xegpu.create_nd_tdesc %from : memref<32x32xf32> -> !xegpu.tensor_desc<32x32xf32, #rows>
    %b = xegpu.create_nd_tdesc %to : memref<32x32xf32> -> !xegpu.tensor_desc<32x32xf32, #columns>
    %v = xegpu.load_nd %a[0, 0] <{layout = #rows}> : !xegpu.tensor_desc<32x32xf32, #rows> -> vector<32x32xf32>
    xegpu.store_nd %v, %b[0, 0] <{layout = #columns}> : vector<32x32xf32>, !xegpu.tensor_desc<32x32xf32, #columns>
    gpu.return
  }
})mlir");
  CHECK(clash.status == 1);
  CHECK_HOLDS(clash.out, "<h3>Conflicts</h3>");
}

TEST_CASE("report: it runs no foreign function unasked, and never replaces its input") {
  Scratch scratch;
  std::string ir =
      "func.func private @abs(i32) -> i32\n"
      "func.func @f(%x: i32) -> i32 {\n  %r = call @abs(%x) : (i32) -> i32\n  return %r : i32\n}\n";
  std::string file = scratch.write("foreign.mlir", ir);
  CHECK_HOLDS(run({"tilescope", "report", file, "-p", "cse", "-o", "-"}).out, "--check runs them");
  CHECK_HOLDS(run({"tilescope", "report", file, "-p", "cse", "-o", "-", "--check"}).out, ">same<");
  CHECK(run({"tilescope", "report", file, "-o", file}).status == 2);
  CHECK(readFile(file) == ir);
}

TEST_CASE("report: a cited line is a link to that line, and the rest of the file stays out") {
  SKIP_UNLESS(!findProgram("chromium").empty(), "needs chromium");
  Scratch scratch;
  std::string page = scratch.path("report.html");
  std::string source = readFile(sourcePath("samples/xegpu_conflict.mlir")) + "// Private.\n";
  run({"tilescope", "report", scratch.write("a.mlir", source), "-p", "none", "-o", page});
  CHECK(!llvm::StringRef(readFile(page)).contains("Private."));

  Browser browser(page);
  CHECK(browser.evaluate("document.getElementById('source').hidden") == "true");
  browser.evaluate("document.querySelector('a[href=\"#line-18\"]').click()");
  CHECK(browser.evaluate("document.querySelector('.cited').checkVisibility()") == "true");
  llvm::StringRef line18 = *std::next(llvm::split(source, '\n').begin(), 17);
  CHECK(browser.evaluate("document.querySelector('.cited').textContent") == line18);
  CHECK(browser.errors.empty());
}
