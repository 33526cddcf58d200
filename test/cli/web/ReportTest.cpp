#include "core/base/Error.h"
#include "test/cli/web/Browser.h"
#include "test/tools/Respelling.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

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

/// The rows of the listing on show, as `show` prints them.
std::string rowsIn(Browser &browser, const std::string &box) {
  browser.shown(box + " .row");
  return browser.evaluate(formatText(
      "all('.row', {0}).map(row => row.textContent + '\\n').join('')", browser.shown(box)));
}

} // namespace

TEST_CASE(
    "report: a browser steps through it, on a desktop and a phone, and shows markup as text") {
  SKIP_UNLESS(Browser::available(), "needs chromium");
  Scratch scratch;
  std::string page = scratch.path("report.html"), file = scratch.write("<b>a&b.mlir", marked);
  std::string pipeline = "cse,linalg-block-pack-matmul{block-factors=4,4,4},cse";
  Result result = run({"tilescope", "report", file, "-o", page, "-p", pipeline});
  INFO(result.err);
  REQUIRE(result.status == 1);
  std::string ir = run({"tilescope", "show", file, "-p", pipeline, "--step", "2", "--names"}).out;

  Browser browser;
  for (Device device : {desktop, phone}) {
    CAPTURE(device.width);
    browser.open(page, device);
    // It opens on the first wrong step.
    CHECK(browser.text("h2") == "2. linalg-block-pack-matmul");
    CHECK_HOLDS(browser.text(), "Results: wrong");
    CHECK_HOLDS(browser.text(".grounds"), "42 of 42 differ");
    CHECK_HOLDS(browser.text(".grounds"), "Tolerance: within");
    CHECK_HOLDS(browser.text(".grounds"), "seed 0");
    CHECK(browser.layoutFaults().empty());
    CHECK_HOLDS(browser.evaluate(browser.shown(".errors svg") + ".textContent"), "42 of 42 wrong");
    CHECK_HOLDS(browser.text(".row.added"), "#map = affine_map");
    browser.click(".tabs :last-child");
    browser.waitFor("!one('section:not([hidden]) .added')");
    CHECK_HOLDS(ir, llvm::StringRef(rowsIn(browser, "section .code")).trim());

    if (device.isPhone)
      browser.click("#back");
    else
      browser.press("ArrowLeft");
    CHECK_HOLDS(browser.text(), "changed nothing");
    CHECK_HOLDS(rowsIn(browser, "section .code"),
                "<script>document.title='taken'</script><!-- &amp; </template>");
    browser.press("n");
    CHECK(browser.evaluate("location.hash") == "#step-2");
    if (device.isPhone)
      browser.click("#steps");
    browser.click("nav a[href='#step-3']");
    CHECK(browser.text("h2") == "3. cse");
    browser.click("#finding");
    CHECK(browser.evaluate("location.hash") == "#step-2");

    CHECK(browser.evaluate("document.title") == "<b>a&b.mlir · Tilescope");
    CHECK(browser.evaluate("[document.images.length, document.scripts.length]") == "0,1");
  }
  CHECK(llvm::all_of(browser.requests,
                     [&](llvm::StringRef address) { return address.ends_with(page); }));
  CAPTURE(browser.errors);
  CHECK(browser.errors.empty());
}

TEST_CASE("report: the page and its pictures follow the reader's theme") {
  SKIP_UNLESS(Browser::available(), "needs chromium");
  Scratch scratch;
  std::string page = scratch.path("report.html");
  run({"tilescope", "report", sourcePath("samples/course/owners.mlir"), "-p", "none", "--no-check",
       "-o", page});
  Browser browser;
  browser.open(page);
  auto colors = [&] {
    return browser.evaluate("[getComputedStyle(document.body).backgroundColor, getComputedStyle(" +
                            browser.shown("svg text[font-weight]") + ").fill]");
  };
  const std::string light = "rgb(255, 255, 255),rgb(204, 41, 54)",
                    dark = "rgb(22, 24, 29),rgb(255, 107, 107)";
  browser.useDarkMode(false);
  CHECK(colors() == light);
  browser.useDarkMode(true);
  CHECK(colors() == dark);
  browser.click("#theme");
  CHECK(colors() == light);
}

TEST_CASE("report: its search finds the lines that find does, far down a long step too") {
  SKIP_UNLESS(Browser::available(), "needs chromium");
  Scratch scratch;
  std::string ir = "func.func @f(%v0: i32) -> i32 {\n";
  for (int i = 1; i <= 3000; ++i)
    ir += formatText("  %v{0} = arith.{1} %v{2}, %v0 : i32\n", i, i % 997 ? "addi" : "xori", i - 1);
  ir += "  %dead = arith.xori %v0, %v1 : i32\n  return %v3000 : i32\n}\n";
  std::string file = scratch.write("long.mlir", ir), page = scratch.path("report.html");
  run({"tilescope", "report", file, "-p", "cse,cse", "--no-check", "--no-source", "-o", page});
  llvm::json::Value found = run({"tilescope", "find", file, "-p", "cse", "xori", "--json"}).json();
  std::vector<std::string> lines;
  for (const llvm::json::Value &match : *found.getAsObject()->getArray("matches"))
    lines.push_back(std::to_string(*match.getAsObject()->getInteger("printed_line")));
  REQUIRE(lines.size() == 7);

  Browser browser;
  for (Device device : {desktop, phone}) {
    browser.open(page, device);
    CHECK(std::stoi(browser.evaluate("all('.row').length")) < 1000);
    browser.type("#search", "xori");
    browser.waitFor("one('#found').innerText.includes('in 3 of 3 steps')");
    CHECK(browser.evaluate("all('#found .row').map(row => row.dataset.n)") ==
          llvm::join(lines, ","));
    CHECK(browser.layoutFaults().empty());
    browser.click("#found .code:last-of-type .row:last-child");
    CHECK_HOLDS(browser.text("dialog .cited"), "%v2991 = arith.xori");
    browser.waitFor(
        "(row = one('.cited').getBoundingClientRect(), row.top > 0 && row.bottom < innerHeight)");
    browser.click("dialog button");
    browser.type("#search", "%dead");
    browser.waitFor("one('#found').innerText.includes('first in step 0, last in step 0')");
    browser.type("#search", "<b>(");
    browser.waitFor("one('#found').innerText == 'No step has “<b>(”.'");
  }
  CHECK(browser.errors.empty());
}

TEST_CASE("report: it opens on a pass that failed or declined, and on no other that left an op") {
  auto openingOf = [](const char *sample, std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"tilescope", "report", sourcePath(sample), "--no-check", "-o", "-"});
    std::string page = run(flags).out;
    return llvm::StringRef(page).split("<main ").second.split("<details>").first.str();
  };
  std::string declined =
      openingOf("samples/amx_declined.mlir", {"-p", "cse,convert-vector-to-amx"});
  CHECK_HOLDS(declined, "data-start=2");
  CHECK_HOLDS(declined, "(convert-vector-to-amx) declined vector.contract");
  std::string unpadded = "linalg-block-pack-matmul{block-factors=32,32,32 allow-padding=false}";
  CHECK_HOLDS(openingOf("samples/matmul_bf16.mlir", {"-p", unpadded}), "declined linalg.matmul");
  std::string failed = openingOf("samples/matmul_bf16.mlir", {"-p", "cse,transform-interpreter"});
  CHECK_HOLDS(failed, "data-start=2");
  CHECK_HOLDS(failed, "Step 2 (transform-interpreter) failed.");

  for (const std::string &pipeline : {unpadded + ",linalg-generalize-named-ops",
                                      std::string("canonicalize"), std::string("amx")}) {
    std::string clean = openingOf("samples/matmul_bf16.mlir", {"-p", pipeline});
    CHECK_HOLDS(clean, "data-start=0");
    CHECK_FALSE(llvm::StringRef(clean).contains("declined"));
  }
}

TEST_CASE("report: it holds the reasons that patterns gave, and the conflicts") {
  Result declined =
      run({"tilescope", "report", sourcePath("samples/matmul_bf16.mlir"), "--no-check", "-o", "-",
           "-p", "linalg-block-pack-matmul{block-factors=32,32,32 allow-padding=false}"});
  CHECK(declined.status == 0);
  CHECK_HOLDS(declined.out, "expect packing full tiles only");
  CHECK_HOLDS(declined.out, "The steps were not run.");
  CHECK_FALSE(llvm::StringRef(declined.out).contains(">same<"));
  CHECK_FALSE(llvm::StringRef(unpacked(declined.out)).contains(sourcePath("samples")));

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

TEST_CASE("report: a cited line is a link into the source, unless that is left out") {
  SKIP_UNLESS(Browser::available(), "needs chromium");
  Scratch scratch;
  std::string page = scratch.path("report.html");
  std::string source = readFile(sourcePath("samples/xegpu_conflict.mlir")) + "// Private.\n";
  std::string file = scratch.write("a.mlir", llvm::join(llvm::split(source, '\n'), "\r\n"));
  std::string bare =
      unpacked(run({"tilescope", "report", file, "-p", "none", "--no-source", "-o", "-"}).out);
  CHECK_HOLDS(bare, "xegpu.load_nd");
  for (const char *absent : {"Private.", "#line-18", "id=source"})
    CHECK_FALSE(llvm::StringRef(bare).contains(absent));

  run({"tilescope", "report", file, "-p", "none", "-o", page});
  Browser browser;
  browser.open(page);
  browser.click("section a[href='#line-18']");
  CHECK(browser.text(".cited") == *std::next(llvm::split(source, '\n').begin(), 17));
  CHECK(rowsIn(browser, "dialog .code") == inEnginesNames(source));
  CHECK(browser.errors.empty());
}
