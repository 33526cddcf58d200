// The user's own file on the command line: its names, its lines, and patches to it.
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilescope::test;

namespace {

const std::string attention = sourcePath("test/cases/xegpu/attention-two-conflicts.mlir");

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

/// Has `patch` apply what `conflicts --patch` prints.
void applyPatch(const std::string &file, const std::string &choice, const char *chunk = "1") {
  std::string before = readFile(file);
  std::string patch =
      outputOf({"tilescope", "conflicts", file, "--patch", choice, "--split", chunk});
  CHECK(readFile(file) == before);
  Result patched = run({"patch", "--binary", "--fuzz=0", file}, patch);
  INFO(patch << patched.out << patched.err);
  REQUIRE(patched.status == 0);
}

} // namespace

TEST_CASE("names: values and aliases keep their names, and new values are called after them") {
  const char *source = R"(!row = vector<2x3xf32>
func.func @f(%left: !row, %right: !row, %n: i32) -> (!row, i32) {
  %dead = arith.mulf %left, %left : !row
  %sum = arith.addf %left, %right : !row
  %up = arith.ceildivsi %n, %n : i32
  return %sum, %up : !row, i32
})";
  std::vector<std::string> show{"tilescope", "show", "-", "-p", "cse,arith-expand"};
  CHECK(outputOf(show, source) == outputOf({"mlir-opt", "--cse", "--arith-expand"}, source));
  show.emplace_back("--names");
  std::string named = outputOf(show, source);
  CHECK_HOLDS(named, "!row = vector<2x3xf32>");
  CHECK_HOLDS(named, "%sum = arith.addf %left, %right : !row");
  CHECK_HOLDS(named, "%up_1 = arith.divsi %n, %n");
  CHECK_HOLDS(named, "return %sum, %up :");
}

TEST_CASE(
    "names: a tiled loop keeps its variable, and the loop over its tiles is called after it") {
  std::string named =
      outputOf({"tilescope", "show", sourcePath("samples/tiling.mlir"), "--step", "1", "--names"});
  CHECK_HOLDS(named, "affine.for %j_1 = 0 to 256 step 32");
  CHECK_HOLDS(named, "affine.for %j = #map(%j_1)");
  CHECK_HOLDS(named, "%B[%k, %j]");
  CHECK(outputOf({"mlir-opt"}, named) == outputOf({"mlir-opt", sourcePath("samples/tiling.mlir"),
                                                   "--affine-loop-tile=tile-size=32"}));
}

TEST_CASE("names: of two aliases for one attribute, each op keeps its own") {
  std::string named = outputOf({"tilescope", "show", sourcePath("samples/xegpu_conflict.mlir"),
                                "-p", "tile-xegpu-repair{minimal=true}", "--names"});
  CHECK_HOLDS(named, "{layout_a = #a, layout_b = #b, layout_cd = #c}");
  CHECK_HOLDS(named, "arith.addf %product, %bias_1 {layout_result_0 = #c}");
  CHECK_HOLDS(named, "%bias <{input_layout = #columns, target_layout = #c}>");

  named = outputOf({"tilescope", "show", "-", "-p", "cse", "--names"}, R"(
#rows = affine_map<(i) -> (i * 3)>
#columns = affine_map<(j) -> (j * 3)>
func.func @f(%i: index, %j: index) -> (index, index) {
  %y = affine.apply #columns(%j)
  %x = affine.apply #rows(%i)
  return %x, %y : index, index
})");
  CHECK_HOLDS(named, "%y = affine.apply #columns(%j)");
  CHECK_HOLDS(named, "%x = affine.apply #rows(%i)");
  CHECK(run({"mlir-opt"}, named).status == 0);
}

TEST_CASE("names: with them, a step still parses to the same IR") {
  for (const char *name : {"samples/xegpu_conflict.mlir", "samples/matmul_bf16.mlir",
                           "test/cases/source/scheduled.mlir", "test/cases/source/located.mlir"}) {
    std::string file = sourcePath(name);
    size_t last = tilescopeJson({"steps", file})["steps"].size() - 1;
    for (size_t step : {last / 3, last * 2 / 3}) {
      INFO(name << " step " << step);
      auto reread = [&](std::vector<std::string> show) {
        show.insert(show.begin(), {"tilescope", "show", file, "--step", std::to_string(step)});
        return outputOf({"mlir-opt", "--mlir-print-op-generic"}, outputOf(show));
      };
      CHECK(reread({"--names"}) == reread({}));
    }
  }
}

TEST_CASE("lines: a message says which file its line is in") {
  auto refusal = [](const std::string &location) {
    Result result = run({"tilescope", "run", "-", "-p", "none", "--allow-unregistered-dialect"},
                        "func.func @f(%x: f32) -> f32 {\n  %y = \"my.op\"(%x) : (f32) -> f32 " +
                            location + "\n  return %y : f32\n}\n");
    return result.out + result.err;
  };
  CHECK_HOLDS(refusal(""), "(line 2)");
  CHECK_HOLDS(refusal("loc(\"models/kernel.py\":31:4)"), "(line 31 of kernel.py)");
}

TEST_CASE("patch: both conflicts are repaired in the file as it is saved, and nothing else moves") {
  SKIP_UNLESS(!findProgram("patch").empty(), "needs patch");
  Scratch scratch;
  bool fromWindows = GENERATE(false, true);
  std::string original = readFile(attention);
  if (fromWindows)
    original = "\xEF\xBB\xBF" + replaced(llvm::StringRef(original).rtrim(), "\n", "\r\n");
  std::string file = scratch.write("my kernel.mlir", original);
  applyPatch(file, "1.1");
  CHECK(tilescopeJson({"conflicts", file}, 1)["conflicts"].size() == 1);
  applyPatch(file, "1");
  CHECK(tilescopeJson({"conflicts", file})["conflicts"].size() == 0);

  std::string now = readFile(file);
  INFO(now);
  auto isGone = [&](llvm::StringRef line) { return !llvm::StringRef(now).contains(line); };
  CHECK(llvm::count_if(llvm::split(original, '\n'), isGone) == 2);
  CHECK(llvm::count(now, '\r') == (fromWindows ? llvm::count(now, '\n') : 0));
}

TEST_CASE("patch: other chunks stay, and so does a comment within the op that changes") {
  SKIP_UNLESS(!findProgram("patch").empty(), "needs patch");
  Scratch scratch;
  std::string kernel = replaced(readFile(attention), "mulf %s, ", "mulf %s, // Scores.\n      ");
  std::string file = scratch.write("a.mlir", kernel + "// -----\n" + kernel);
  applyPatch(file, "1.1", "2");
  CHECK(llvm::StringRef(readFile(file)).starts_with(kernel + "// -----\n"));
  CHECK_HOLDS(readFile(file), "\n    // Scores.\n    %ss = arith.mulf %s_1, %scale :");
}

TEST_CASE("patch: each repair gives a file that computes the right numbers") {
  SKIP_UNLESS(!findProgram("patch").empty(), "needs patch");
  Scratch scratch;
  std::string sample = sourcePath("samples/xegpu_conflict.mlir");
  size_t repairs = tilescopeJson({"conflicts", sample}, 1)["conflicts"].at(0)["repairs"].size();
  REQUIRE(repairs > 1);
  for (size_t repair = 1; repair <= repairs; ++repair) {
    std::string file = scratch.write("a.mlir", readFile(sample));
    applyPatch(file, "1." + std::to_string(repair));
    INFO(readFile(file));
    CHECK(tilescopeJson({"conflicts", file})["conflicts"].size() == 0);
    CHECK(run({"tilescope", "check", file, "-p", "none", "--against", sample}).status == 0);
  }
}

TEST_CASE("patch: what cannot be patched is refused by name") {
  auto refusal = [](const std::string &file, const char *choice) {
    Result result = run({"tilescope", "conflicts", file, "--patch", choice}, readFile(attention));
    CHECK(result.status == 2);
    CHECK(result.out.empty());
    return result.err;
  };
  CHECK_HOLDS(refusal(attention, "9.1"), "there is no conflict 9");
  CHECK_HOLDS(refusal(attention, "1.9"), "there is no repair 9");
  CHECK_HOLDS(refusal(attention, "first"), "as in 1.2");
  CHECK_HOLDS(refusal("-", "1.1"), "nothing to patch");
}
