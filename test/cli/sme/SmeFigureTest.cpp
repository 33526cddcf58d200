#include "test/cli/sme/Sme.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// All that a figure says, on one line.
std::string textOf(const std::string &source, std::vector<std::string> flags) {
  flags.emplace_back("--json");
  std::string text = jsonAt(onSource("layout", source, flags), "text");
  std::ranges::replace(text, '\n', ' ');
  return text;
}

Result ofType(const std::string &type, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"tilescope", "layout", "--attr", type});
  return run(flags);
}

std::string sample(const char *name) {
  return readFile(sourcePath(formatText("samples/sme/{0}.mlir", name)));
}

/// A chain of outer products, most of which are alike. The one at `index` is on line 10 + 3 *
/// index.
std::string randomChain(std::mt19937 &random, int length) {
  std::string text = "func.func @f(%a: vector<[4]xi8>, %b: vector<[4]xi8>, %m: vector<[4]xi1>, "
                     "%out: memref<?x?xi32>, %i: index) {\n"
                     "%r0 = arm_sme.zero : vector<[4]x[4]xi32>\n\n\n\n\n\n";
  for (int index = 0; index < length; ++index)
    text += formatText("%a{0} = arith.{2} %a : vector<[4]xi8> to vector<[4]xi32>\n"
                       "%b{0} = arith.extsi %b : vector<[4]xi8> to vector<[4]xi32>\n"
                       "%r{1} = arm_sme.outerproduct %a{0}, %b{0} kind<{3}> acc(%r{0}) {4} : "
                       "vector<[4]xi32>, vector<[4]xi32>\n",
                       index, index + 1, random() % 12 ? "extsi" : "extui",
                       random() % 12 ? "add" : "sub", random() % 12 ? "" : "masks(%m, %m)");
  return text + formatText("arm_sme.tile_store %r{0}, %out[%i, %i] : memref<?x?xi32>, "
                           "vector<[4]x[4]xi32>\nreturn\n}",
                           length);
}

} // namespace

TEST_CASE("sme figures: an element's place in ZA follows the length, the tile and its size") {
  CHECK_HOLDS(ofType("vector<[4]x[4]xf32>", {"--set", "tile=1", "--at", "3,5"}).out,
              "ZA1.S[3, 5]: row 13 of ZA, bytes 20-23");
  CHECK_HOLDS(
      ofType("vector<[1]x[1]xi128>", {"--set", "svl=2048", "--set", "tile=9", "--at", "15,15"}).out,
      "ZA9.Q[15, 15]: row 249 of ZA, bytes 240-255");
  CHECK(ofType("vector<[4]x[4]xf32>", {"--svl", "128", "--at", "4,0"}).status == 2);
}

TEST_CASE("sme figures: a large vector splits into tiles, row by row") {
  for (auto [type, element] : {std::pair("vector<[8]x[8]xf32>", "7,5"),
                               {"vector<[16]x[4]xf32>", "15,1"},
                               {"vector<[4]x[16]xf32>", "3,13"}}) {
    Result corner = ofType(type, {"--svl", "128", "--json", "--at", element});
    CHECK(jsonAt(corner, "owners/0/tile") == "3");
    CHECK(jsonAt(corner, "owners/0/row") == "3");
    CHECK(jsonAt(corner, "owners/0/column") == "1");
  }
  CHECK_HOLDS(jsonAt(ofType("vector<[8]x[16]xf32>", {"--json"}), "text"), "at least 4 must spill");
}

TEST_CASE("sme figures: a transpose is a store and a vertical load") {
  std::string text = textOf(sample("transpose"),
                            {"--step", "convert-vector-to-arm-sme", "--figure", "tile-transpose"});
  CHECK_HOLDS(text, "stored in horizontal slices");
  CHECK_HOLDS(text, "loaded in vertical slices");
}

TEST_CASE("sme figures: a result of a 4-way product names its source lanes") {
  std::string source = matmulSource("37", "29", "23", "i8", "i32");
  std::vector<std::string> flags{
      "-p", "sme", "--step", "arm-sme-outer-product-fusion", "--figure", "outer-product"};
  CHECK_HOLDS(textOf(source, flags), "It was fused from 4 outer products");
  flags.insert(flags.end(), {"--set", "rows=3", "--at"});
  flags.emplace_back("2,5");
  std::string fed = onSource("layout", source, flags).out;
  for (const char *lane : {"[8] * ", "[11] * ", "[20]\n", "[23]\n"})
    CHECK_HOLDS(fed, lane);
  flags.back() = "3,5";
  CHECK_HOLDS(onSource("layout", source, flags).out, "keeps its value");
}

TEST_CASE("sme figures: the forecast of fusion is what the stock pass does") {
  std::mt19937 random(3);
  int fused = 0, unfused = 0;
  for (int length : {3, 4, 5, 8, 9}) {
    std::string source = randomChain(random, length);
    std::string after = run({"mlir-opt", "--arm-sme-outer-product-fusion", "--mlir-print-debuginfo",
                             "--mlir-print-local-scope"},
                            source)
                            .out;
    for (int index = 0; index < length; ++index) {
      std::string line = std::to_string(10 + 3 * index);
      bool stays = llvm::any_of(llvm::split(after, '\n'), [&](llvm::StringRef op) {
        return op.contains("arm_sme.outerproduct") && op.contains(":" + line + ":");
      });
      INFO(source << "\nline " << line);
      CHECK_HOLDS(textOf(source, {"-p", "none", "--line", line, "--figure", "outer-product"}),
                  stays ? "does not fuse" : "fuse into one 4-way");
      ++(stays ? unfused : fused);
    }
  }
  CHECK(fused > 0);
  CHECK(unfused > 0);
}

TEST_CASE("sme figures: the chart shows four spills and the tiles that force them") {
  std::string allocated =
      textOf(sample("spills"), {"--step", "tile-sme-allocate-tiles", "--figure", "live-ranges"});
  CHECK(llvm::StringRef(allocated).starts_with("4 tiles spill to memory"));
  for (const char *tile : {"(ZA0.S)", "(ZA1.S)", "(ZA2.S)", "(ZA3.S)"})
    CHECK_HOLDS(allocated, tile);
  CHECK_HOLDS(
      textOf(sample("spills"), {"--step", "convert-vector-to-arm-sme", "--figure", "live-ranges"}),
      "4 tiles spill");
  CHECK_HOLDS(textOf(matmulSource("37", "29", "23", "i8", "i32"),
                     {"-p", "sme", "--step", "tile-sme-allocate-tiles", "--figure", "live-ranges"}),
              "Every tile fits in ZA");
}

TEST_CASE(
    "sme figures: a function lists its modes, its features and the routines in its assembly") {
  std::string source = matmulSource("?", "?", "?", "f64", "f64");
  CHECK_HOLDS(
      textOf(source, {"-p", "sme", "--step", "convert-vector-to-arm-sme", "--figure", "sme-mode"}),
      "would trap");
  std::string text = textOf(source, {"-p", "sme", "--step", "last", "--figure", "sme-mode"});
  for (const char *word : {"locally_streaming", "new_za", "sme-f64f64"})
    CHECK_HOLDS(text, word);
  std::string assembly = onSource("show", source, {"-p", "sme", "--emit", "asm"}).out;
  REQUIRE(llvm::StringRef(assembly).contains("__arm_"));
  for (llvm::StringRef routine : llvm::drop_begin(llvm::split(assembly, "__arm_")))
    CHECK_HOLDS(text, "__arm_" + routine.split('\n').first.str());
}
