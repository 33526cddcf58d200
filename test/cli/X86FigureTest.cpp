// The figures about AMX tiles, shuffles, declined contractions and loops.

#include "core/base/Error.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace tilescope;
using namespace tilescope::test;

namespace {

llvm::json::Object layoutOf(const std::string &source, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"tilescope", "layout", "-", "--json"});
  Result result = run(flags, source);
  INFO(result.err);
  REQUIRE(result.status == 0);
  return *result.json().getAsObject();
}

/// All that the figure says, on one line.
std::string textOf(const std::string &source, std::vector<std::string> flags) {
  std::string text = layoutOf(source, std::move(flags)).getString("text")->str();
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string sample(const char *name) {
  return readFile(sourcePath(formatText("samples/{0}.mlir", name)));
}

/// A contraction near the edge of what the stock patterns take: most choices are the right ones.
std::string randomContraction(std::mt19937 &random, int index, bool forDot) {
  auto pick = [&]<class T>(const T &usual, const std::vector<T> &others) {
    return random() % 5 ? usual : others[random() % others.size()];
  };
  std::string element = random() % 2 ? "i8" : pick(std::string("bf16"), {"f16"});
  std::string sum =
      element == "i8" ? pick(std::string("i32"), {"i16"}) : pick(std::string("f32"), {element});
  std::map<char, int> sizes = {{'b', 1},
                               {'m', forDot ? pick(1, {2}) : pick(16, {1, 5, 17})},
                               {'n', pick(8, {2, 4, 12, 16, 17})},
                               {'k', forDot ? pick(1, {2}) : pick(16, {1, 3, 17})},
                               {'v', pick(element == "i8" ? 4 : 2, {2, 4})}};
  std::string lhs = pick(std::string("mkv"), {"kmv"}), rhs = pick(std::string("knv"), {"nkv"});
  std::string loops = pick(std::string("mnkv"), {"mnk", "mnkvb"});
  if (loops == "mnk")
    lhs.pop_back(), rhs.pop_back();
  if (loops == "mnkvb")
    lhs.insert(0, "b"), rhs.insert(0, "b");
  auto list = [](const std::string &letters, auto each, const char *separator) {
    return llvm::join(llvm::map_range(letters, each), separator);
  };
  auto name = [](char loop) { return std::string(1, loop); };
  auto map = [&](const std::string &used) {
    return formatText("affine_map<({0}) -> ({1})>", list(loops, name, ","), list(used, name, ","));
  };
  auto type = [&](const std::string &used, const std::string &of) {
    return formatText("vector<{0}x{1}>",
                      list(used, [&](char loop) { return std::to_string(sizes[loop]); }, "x"), of);
  };
  auto iterator = [](char loop) {
    return std::string(loop == 'm' || loop == 'n' ? "\"parallel\"" : "\"reduction\"");
  };
  return formatText(
      "func.func @f{0}(%a: {1}, %b: {2}, %c: {3}) -> {3} {{ %r = vector.contract {{indexing_maps = "
      "[{4}, {5}, {6}], iterator_types = [{7}]} %a, %b, %c : {1}, {2} into {3} return %r : {3} }\n",
      index, type(lhs, element), type(rhs, element), type("mn", sum), map(lhs), map(rhs), map("mn"),
      list(loops, iterator, ","));
}

constexpr const char *dotScript = R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%m: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.x86vector.vector_contract_to_packed_type_dot_product
    } : !transform.any_op
    transform.yield
  }
})";

} // namespace

TEST_CASE("x86 figures: a checklist is all met exactly where the stock pattern fires") {
  bool forDot = GENERATE(false, true);
  std::mt19937 random(forDot ? 8 : 7);
  constexpr int count = 24;
  std::string source;
  for (int index = 0; index < count; ++index)
    source += randomContraction(random, index, forDot);
  Result stock = run({"mlir-opt", forDot ? "--transform-interpreter" : "--convert-vector-to-amx"},
                     source + dotScript);
  REQUIRE(stock.status == 0);
  int taken = 0;
  for (int index = 0; index < count; ++index) {
    llvm::StringRef body =
        llvm::StringRef(stock.out).split(formatText("@f{0}(", index)).second.split("return").first;
    std::string text = textOf(
        source,
        {"-p", "none", "--line", std::to_string(index + 1), "--figure", "checklist", "--set",
         forDot ? "for=vector_contract_to_packed_type_dot_product" : "for=convert-vector-to-amx"});
    INFO(text);
    bool fired = !body.contains("vector.contract");
    CHECK(llvm::StringRef(text).contains("every requirement is met") == fired);
    taken += fired;
  }
  CHECK(taken >= 3);
  CHECK(taken <= count - 3);
}

TEST_CASE("x86 figures: a declined contraction comes with the numbers and the fix") {
  Result why = run({"tilescope", "why", sourcePath("samples/amx_declined.mlir")});
  CHECK_HOLDS(why.out, "lhs has 32 rows; a tile holds 16: tile M by 16");
  CHECK_HOLDS(why.out, "pack K by 4");
  CHECK_HOLDS(textOf(sample("amx_declined"), {"--step", "last"}), "Fix: tile M by 16");
}

TEST_CASE("x86 figures: an element of a tile has its row and bytes") {
  Result result =
      run({"tilescope", "layout", "--attr", "!amx.tile<12x24xbf16>", "--at", "3,17", "--json"});
  REQUIRE(result.status == 0);
  using llvm::json::Object;
  llvm::json::Array owners{Object{{"row", 3}, {"byte", 34}}, Object{{"row", 3}, {"byte", 35}}};
  CHECK(*result.json().getAsObject()->getArray("owners") == owners);
  CHECK_HOLDS(run({"tilescope", "layout", "--attr", "!amx.tile<17x4xi32>"}).err,
              "16 rows of 64 bytes");
}

TEST_CASE(
    "x86 figures: the loop's counts show what keeping tiles saves, also in the LLVM dialect") {
  auto loopAt = [](const char *step) {
    return textOf(sample("amx_bf16"), {"--step", step, "--figure", "loop"});
  };
  std::string before = loopAt("convert-vector-to-amx");
  CHECK_HOLDS(before, "does not stay in registers");
  for (const char *step : {"tile-amx-keep-tiles", "last"}) {
    std::string after = loopAt(step);
    CHECK_HOLDS(after, "unrolled this loop whole");
    CHECK_HOLDS(after, "8 multiplies 8 loads 0 stores 0 spills");
    CHECK_HOLDS(after, "The accumulator stays in registers");
    CHECK_HOLDS(after, "4 accumulators, and there are 8 registers");
    CHECK_FALSE(llvm::StringRef(after).contains("cycles"));
  }
}

TEST_CASE("x86 figures: the loop's counts are those of the target's instructions") {
  std::string loop = textOf(sample("matmul_int8"), {"-p", "host", "--target", "haswell", "--step",
                                                    "tile-contract-to-dot"});
  CHECK_HOLDS(loop, "vpmaddwd on 256 bits");
  CHECK_HOLDS(loop, "12 accumulators, and there are 16 registers");
}

TEST_CASE("x86 figures: registers are drawn for the pipeline's target, not the host") {
  for (auto [target, holder] : {std::pair("haswell", "ymm"), {"sapphirerapids", "zmm"}})
    CHECK(layoutOf(sample("matmul_bf16"),
                   {"-p", formatText("vnni{{target={0}}", target), "--step", "tile-vnni-pack"})
              .getObject("controls")
              ->getString("load") == holder);
}

TEST_CASE("x86 figures: live tiles are counted against the eight registers") {
  for (const char *step : {"tile-amx-keep-tiles", "last"})
    CHECK_HOLDS(textOf(sample("amx_bf16"), {"--step", step, "--figure", "live-ranges"}),
                "At most 7 of the 8");
  // Tiles that a loop takes from outside stay alive to its end, when the ninth is made.
  std::string made, stored;
  const char *store = "amx.tile_store %m[%i, %i], %t{0} : memref<8x8xi32>, !amx.tile<2x2xi32>\n";
  for (int index = 0; index < 8; ++index) {
    made += formatText("%t{0} = amx.tile_zero : !amx.tile<2x2xi32>\n", index);
    stored += formatText(store, index);
  }
  std::string source =
      formatText("func.func @f(%m: memref<8x8xi32>) {{\n{0} affine.for %i = 0 to 4 {{\n{1}"
                 "%t8 = amx.tile_zero : !amx.tile<2x2xi32>\n{2} }\nreturn }",
                 made, stored, formatText(store, 8));
  std::string spilled = textOf(source, {"-p", "none"});
  CHECK_HOLDS(spilled, "9 tiles are alive at once");
  CHECK_HOLDS(spilled, "life of %t8: %t0 tmm0 %t1 tmm1");
  CHECK_HOLDS(spilled, "%t7 tmm7 %t8 spills");
}

TEST_CASE("x86 figures: a flat pair shows its three shuffles, and a wrong table") {
  std::string sound = textOf(sample("flat_pair"), {"--step", "last"});
  CHECK_HOLDS(sound, "3. The accumulators are put back in order");
  CHECK_FALSE(llvm::StringRef(sound).contains("wrong column"));
  CHECK_HOLDS(textOf(sample("flat_pair_one_table"), {}),
              "12 of 16 lanes, underlined, hold the wrong column");
}

TEST_CASE("x86 figures: any shuffle has a lane diagram") {
  const char *source =
      R"(func.func @f(%a: vector<2x4xf32>, %b: vector<3x4xf32>) -> vector<4x4xf32> {
    %r = vector.shuffle %a, %b [4, -1, 0, 4] : vector<2x4xf32>, vector<3x4xf32>
    return %r : vector<4x4xf32>
  })";
  CHECK_HOLDS(textOf(source, {"-p", "none"}), "%a 0 1 %b 2 3 4 %r 4 ? 0 4");
}
