// IR that no engine loads, through the command line.
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope::test;

namespace {

const std::string sample = sourcePath("samples/triton_swizzle.ttgir");

/// A kernel that converts to each of `layouts` in turn, from Python lines 10, 11 and so on.
std::string kernel(const std::vector<std::string> &layouts, int firstName = 0) {
  std::string text =
      R"(#a = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
#c = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
module {
  tt.func @k() {
)";
  text += llvm::formatv("    %{0} = tt.make_range : tensor<256xi32, #a> loc(\"k.py\":9:1)\n",
                        firstName);
  std::string last = "#a";
  for (auto [index, layout] : llvm::enumerate(layouts))
    text += llvm::formatv("    %{0} = ttg.convert_layout %{1} : tensor<256xi32, {2}> -> "
                          "tensor<256xi32, {3}> loc(\"k.py\":{4}:1)\n",
                          firstName + index + 1, firstName + index, std::exchange(last, layout),
                          layout, 10 + index);
  return text + "    tt.return loc(\"k.py\":20:1)\n  }\n}\n";
}

std::string titlesOf(const Json &graph) {
  std::string titles;
  for (const Json &node : graph["nodes"].items())
    titles += node["title"].text() + " ";
  return titles;
}

} // namespace

TEST_CASE("text only: another project's file opens, and a mistake is still refused") {
  Json step = tilescopeJson({"steps", sample})["steps"].at(0);
  CHECK(step["status"].text() == "ok");
  CHECK(step["ops"].number() == 15);
  auto status = [](const std::string &op, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"tilescope", "steps", "-"});
    return run(flags, "func.func @f(%a: f32) {\n  " + op + "\n  return\n}").status;
  };
  CHECK(status("%0 = fir.convert %a : (f32) -> f64") == 0);
  CHECK(status("%0 = tensor.pack %a") == 0);
  CHECK(status("%0 = fir.convert %a : (f32) -> f64", {"-p", "cse"}) == 2);
  CHECK(status("%0 = fir.convert %b : (f32) -> f64") == 2);
  CHECK(status("%0 = arth.negf %a : f32") == 2);
  CHECK(status("%0 = airth.negf %a : f32") == 2);
  CHECK(status("%0 = arith.negf %a : f64 // as tt.dot") == 2);
  CHECK(status("%0 = arith.newest %a : f32") == 2);
  CHECK(status("%0 = arith.newest %a : f32", {"--allow-unregistered-dialect"}) == 2);
  CHECK(status("%0 = arith.newest %a : f32", {"--as-text"}) == 0);
  CHECK(status("transform.iree.apply_licm %a : f32") == 0);
  CHECK(status("%0 = tpu.relayout %a : f32") == 0);
  for (const char *mistake :
       {"%0 = arith.negf %a {tt.divisibility = 16} : f64", "%0 = llmv.fneg %a : f32",
        "%0 = \"arth.negf\"(%a) : (f32) -> f32", "scff.execute_region { scf.yield }", "xegp.fence",
        "%0 = arith.negf %a : f64 // was tensor.pack",
        "func.call @matmul_transpose_b(%a) : (f32) -> ()"}) {
    INFO(mistake);
    CHECK(status(mistake) == 2);
  }
}

TEST_CASE("text only: nothing is run, and no verdict is given") {
  for (const char *command : {"check", "run"}) {
    Result result = run({"tilescope", command, sample});
    CHECK(result.status >= 2);
    CHECK_HOLDS(result.out + result.err, "does not run Triton's kernels");
  }
}

TEST_CASE("text only: a kernel is not run once it is lowered to IR that loads") {
  std::string log = "// -----// IR Dump Before Lower (lower) //----- //\n" + kernel({"#b"}) +
                    "\n// -----// IR Dump Before CSE (cse) //----- //\nmodule {\n  llvm.func @k() "
                    "{\n    llvm.return\n  }\n}\n";
  Result result = run({"tilescope", "check", "-"}, log);
  CHECK(result.status == 2);
  CHECK_HOLDS(result.err, "does not run Triton's kernels");
  CHECK(tilescopeJson({"conversions", "-"}, 0, log)["steps"].size() == 1);
}

TEST_CASE("text only: a batch of products is drawn a matrix at a time") {
  std::string text =
      R"(#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 1, 1], instrShape = [1, 16, 8]}>
!a = tensor<2x16x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>
!b = tensor<2x32x8xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>>
tt.func @k(%a: !a, %b: !b, %c: tensor<2x16x8xf32, #mma>) {
  %0 = tt.dot %a, %b, %c : !a * !b -> tensor<2x16x8xf32, #mma>
})";
  Json product = tilescopeJson({"layout", "-", "--at", "1,9,3"}, 0, text);
  CHECK(product["title"].text() == "tt.dot");
  CHECK_HOLDS(product["explanation"].text(), "C[1, 9, 3] is in warp 1, lane 5, register 3");
  auto drawn = [&](const char *batch) {
    return tilescopeJson({"layout", "-", "--set", batch}, 0, text)["text"].text();
  };
  CHECK(drawn("batch=0") != drawn("batch=1"));
}

TEST_CASE("text only: a large tile shows the lines of memory around an element") {
  auto textAt = [](const char *element) {
    return tilescopeJson(
               {"layout", "--shape", "256x128", "--at", element, "--attr",
                "#ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>"})
        ["text"]
            .text();
  };
  CHECK_HOLDS(textAt("0,0"), "32 of its 512 lines");
  CHECK_HOLDS(textAt("201,0"), "201,8");
}

TEST_CASE("text only: TTGIR has its product, its layouts and its notes") {
  Json product = tilescopeJson({"layout", sample, "--at", "9,11"});
  CHECK(product["title"].text() == "tt.dot");
  CHECK(product["owners"].dump() == R"([{"lane":5,"register":7,"warp":0}])");
  CHECK(
      tilescopeJson({"layout", sample, "--value", "%swizzled", "--at", "3,17"})["owners"].dump() ==
      R"([{"offset":201}])");
  CHECK_HOLDS(tilescopeJson({"layout", sample, "--line", "23"})["text"].text(),
              "No bank conflicts");
  CHECK_HOLDS(
      tilescopeJson({"layout", sample, "--line", "23", "--set", "swizzle=false"})["text"].text(),
      "7 bank conflicts");
  CHECK_HOLDS(tilescopeJson({"layout", sample, "--line", "28"})["text"].text(), "Change of owner");

  CHECK_HOLDS(run({"tilescope", "layout", sample, "--line", "17"}).out, "7 bank conflicts");
  CHECK_HOLDS(run({"tilescope", "layout", sample, "--line", "28"}).out, "within a warp");

  Json notes = tilescopeJson({"conflicts", sample})["notes"];
  REQUIRE(notes.size() == 2);
  CHECK(notes.at(0)["cause"].text() == "banks");
  CHECK(notes.at(0)["line"].number() == 17);
  CHECK(notes.at(1)["cause"].text() == "conversion");
  CHECK_HOLDS(notes.at(1)["message"].text(), "within a warp");

  Json graph = tilescopeJson({"graph", sample});
  CHECK(graph["kind"].text() == "layouts");
  CHECK_HOLDS(titlesOf(graph), "convert_layout");
  CHECK_HOLDS(titlesOf(tilescopeJson({"graph", sample, "--kind", "def-use"})), "tt.dot tt");
}

TEST_CASE("text only: a layout that cannot be read is never taken for a cheap one") {
  std::string text = kernel({"#b"});
  text.replace(text.find("[2], threads"), 4, "[2], twist = 1,");
  CHECK_HOLDS(tilescopeJson({"conflicts", "-"}, 0, text)["notes"].at(0)["message"].text(),
              "'twist'");
  CHECK(tilescopeJson({"conversions", "-"}, 0, text)["steps"]
            .at(0)["conversions"]
            .at(0)["cost"]
            .text() == "unknown");
  CHECK_HOLDS(run({"tilescope", "layout", "-", "--printed-line", "7"}, text).err, "'twist'");
}

TEST_CASE("text only: a log's conversions have their pass and their line") {
  std::string log;
  for (auto [pass, text] : {std::pair("first", kernel({})),
                            {"second", kernel({"#b"})},
                            {"renumber", kernel({"#b"}, 5)},
                            {"third", kernel({"#b", "#c"})},
                            {"fourth", kernel({"#b", "#a"})}})
    log += llvm::formatv("// -----// IR Dump After P ({0}) //----- //\n{1}\n", pass, text);
  Json last = tilescopeJson({"conversions", "-"}, 0, log)["steps"].items().back();
  CHECK(last["bytes"].number() == 2048);
  std::string found;
  for (const Json &each : last["conversions"].items())
    found += llvm::formatv("{0}:{1} {2} by {3}; ", each["file"].text(), each["line"].number(),
                           each["cost"].text(), each["made_at"].number());
  CHECK(found == "k.py:10 shared by 2; k.py:11 shared by 5; ");

  Json life = tilescopeJson({"lineage", "-", "--step", "2", "--line", "10"}, 0, log)["steps"];
  CHECK(life.at(5)["ops"].dump() ==
        R"([{"guess":false,"line":10,"op":"ttg.convert_layout","printed_line":7}])");
}

TEST_CASE("text only: the stages of one kernel open as steps") {
  Scratch scratch;
  scratch.write("k.llir", "; ModuleID = 'k'\ndefine void @k() {\n  ret void\n}\n");
  std::string stage = scratch.write("k.ttgir", kernel({"#b"}));
  scratch.write("k.ttir", "module {\n  tt.func @k() {\n    tt.return\n  }\n}\n");
  scratch.write("k.ptx", "// not IR\n");
  std::string names;
  for (const Json &step : tilescopeJson({"steps", scratch.path()})["steps"].items())
    names += step["name"].text() + " ";
  CHECK(names == "input ttir ttgir llir ");
  CHECK_HOLDS(run({"tilescope", "show", scratch.path(), "--step", "llir"}).out, "ret void");
  CHECK(tilescopeJson({"graph", scratch.path(), "--step", "ttgir"})["kind"].text() == "layouts");
  CHECK(run({"tilescope", "record", scratch.path(), "-o", stage}).status == 2);
  scratch.write("other.ttgir", kernel({}));
  CHECK_HOLDS(run({"tilescope", "steps", scratch.path()}).err, "2 kernels");
}

TEST_CASE("text only: files of other versions have graphs, and IREE's layouts are drawn") {
  std::optional<std::string> folder = publicCorpus("other-versions");
  SKIP_UNLESS(folder, "TILESCOPE_PUBLIC_CORPUS is not set");
  for (const std::string &file : filesBelow(*folder)) {
    INFO(file);
    CHECK(tilescopeJson({"graph", file})["nodes"].size() > 0);
  }
  Json drawn = tilescopeJson(
      {"layout", *folder + "/gpu_nested_layout_vector_distribution.mlir", "--at", "5,9"});
  CHECK(drawn["owners"].dump() == R"([{"lane":9,"register":5,"subgroup":0}])");
}

TEST_CASE("text only: an op within another's line counts, whether the file loads or not") {
  std::string text = R"(module {
  func.func @f(%m: vector<4xi1>, %v: vector<4xf32>) -> f32 {
    %0 = vector.mask %m { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
    return %0 : f32
  }
)";
  CHECK(tilescopeJson({"steps", "-", "-p", "none"}, 0, text + "}")["steps"].at(0)["ops"].number() ==
        5);
  CHECK(tilescopeJson({"steps", "-"}, 0, text + "tt.foo\n}")["steps"].at(0)["ops"].number() == 6);
}

TEST_CASE("text only: a dump that a pass makes by itself is one line of `steps`") {
  std::string header = "// -----// IR Dump Before P (pass) //----- //\n";
  std::string log = header + kernel({}) + "\n// -----// Inner internal IR Dump After: Half\n" +
                    "module {\n  tt.inner\n}\n\nsaid later\n" + header + kernel({"#b"});
  std::string table = run({"tilescope", "steps", "-"}, log).out;
  CHECK_HOLDS(table, "note: Inner internal IR Dump After: Half (3 lines");
  CHECK_HOLDS(table, "said later");
  CHECK_FALSE(llvm::StringRef(table).contains("tt.inner"));
}

TEST_CASE("text only: what may stem from another op of the same location is a guess") {
  auto step = [](const char *ops) {
    return llvm::formatv("// -----// IR Dump After P (pass) //----- //\nmodule {{\n{0}}\n\n", ops)
        .str();
  };
  std::string log =
      step("  %0 = ttg.local_load loc(\"k.py\":2:1)\n  %1 = tt.dot %0 loc(\"k.py\":2:1)\n") +
      step("  %0 = x.ldmatrix loc(\"k.py\":2:1)\n  %1 = x.asm \"mma.sync\" %0 loc(\"k.py\":2:1)\n");
  CHECK_HOLDS(run({"tilescope", "lineage", "-", "--step", "1", "--printed-line", "3"}, log).out,
              "x.asm, x.ldmatrix (a guess)\n");
}

TEST_CASE("text only: a look-up gives its answer once") {
  for (const char *value : {"%tile", "%swizzled"}) {
    std::string text = run({"tilescope", "layout", sample, "--value", value, "--at", "9,11"}).out;
    CHECK(llvm::StringRef(text).count("[9, 11] is ") == 1);
  }
}
