#include "core/model/figures/Banks.h"
#include "core/text/targets/TextTarget.h"
#include "core/text/targets/triton/Moves.h"
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace tilescope;
using namespace tilescope::test;
using namespace tilescope::triton;

namespace {

Tile tile(const std::string &type) {
  std::optional<Tile> read = readTile(type, type);
  INFO(type);
  REQUIRE(read);
  INFO(read->problem);
  REQUIRE(read->problem.empty());
  return *read;
}

/// For each bit of an axis, the number of the element that it leads to.
Indices basesOf(const Layout &layout, llvm::StringRef name) {
  Indices numbers, position(layout.axes().size(), 0);
  if (std::optional<size_t> axis = layout.axisNamed(name))
    for (position[*axis] = 1; auto element = layout.elementAt(position); position[*axis] *= 2)
      numbers.push_back(rowMajorNumber(*element, layout.shape()));
  return numbers;
}

/// Holds Tilescope to the lines of oracle.py. Returns how many there are.
size_t checkAnswers(llvm::StringRef lines) {
  size_t count = 0, differing = 0;
  for (llvm::StringRef line : llvm::split(lines.trim(), '\n')) {
    INFO(line.str());
    ++count;
    Json answer(unwrap(llvm::json::parse(line)));
    if (!line.contains("\"conflicts\"")) {
      Layout layout = tile(answer["type"].text()).layout;
      for (const char *axis : {"register", "lane", "warp", "block", "offset"}) {
        Indices expected;
        if (line.contains(formatText("\"{0}\":", axis)))
          for (const Json &basis : answer["bases"][axis].items())
            expected.push_back(basis.number());
        INFO(axis);
        CHECK(basesOf(layout, axis) == expected);
      }
      continue;
    }
    Tile registers = tile(answer["registers"].text()), memory = tile(answer["memory"].text());
    BankUse use(registers.layout, memory.layout, memory.elementBits);
    CHECK(use.collisions() == answer["conflicts"].number());
    if (registers.layout.extents().end()[-2] == 32 && use.vectorLength() * memory.elementBits >= 32)
      CHECK(use.conflicts() == answer["conflicts"].number());
    differing += use.conflicts() != use.collisions();
  }
  llvm::outs() << "the two counts of conflicts differ for " << differing << " pairs\n";
  return count;
}

std::string blocked(const char *patch, const char *lanes, const char *warps,
                    const char *order = "1, 0") {
  return formatText("#ttg.blocked<{{sizePerThread = [{0}], threadsPerWarp = [{1}], warpsPerCTA = "
                    "[{2}], order = [{3}]}>",
                    patch, lanes, warps, order);
}

std::string refusalOf(const std::string &text, const Indices &shape = {64, 64}) {
  return errorOf(textTargetOf(text)->readTyped(text, shape));
}

Layout typed(const std::string &text, const Indices &shape) {
  return decode<ThreadLayoutFigure>(unwrap(textTargetOf(text)->readTyped(text, shape)).at(0).data)
      .layout;
}

} // namespace

TEST_CASE("triton: owners, offsets and conflicts equal a table of Triton's answers") {
  CHECK(checkAnswers(readFile(sourcePath("test/text/triton/answers.jsonl"))) == 160);
}

TEST_CASE("triton: owners, offsets and conflicts equal Triton's own, on seeded layouts") {
  const char *chosen = getenv("TILESCOPE_TRITON_PYTHON");
  std::string python = chosen ? chosen : "python3";
  Result version = run({python, "-c", "import triton; print(triton.__version__)"});
  SKIP_UNLESS(llvm::StringRef(version.out).starts_with("3.6."), "it needs Triton 3.6");
  Result answers = run({python, sourcePath("test/text/triton/oracle.py"), "6000"});
  INFO(answers.err);
  CHECK(checkAnswers(answers.out) == 6000);
}

TEST_CASE("triton: half words in one bank conflict, and padding spreads a column") {
  Layout column =
      tile("tensor<32x64xf16, " + blocked("1, 1", "32, 1", "1, 1", "0, 1") + ">").layout;
  auto memory = [](const std::string &attribute) {
    return tile("!ttg.memdesc<32x64xf16, " + attribute + ", #ttg.shared_memory>").layout;
  };
  // Odd rows swap the halves of each word, which leaves all 32 in one bank.
  Layout halves =
      memory("#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 2, order = [1, 0]}>");
  CHECK(BankUse(column, halves, 16).conflicts() == 31);
  CHECK(BankUse(column, halves, 16).collisions() == 15);
  CHECK(BankUse(column, memory("#ttg.padded_shared<[64:+2] {order = [1, 0]}>"), 16).conflicts() ==
        0);
  CHECK(BankUse(column, memory("#ttg.padded_shared<[64:+16] {order = [1, 0]}>"), 16).conflicts() ==
        1);

  Layout twice = memory("#ttg.padded_shared<[128:+1, 16:+3] {order = [1, 0], shape = [32, 64]}>");
  std::set<int64_t> used;
  for (int64_t number = 0; number < 2048; ++number) {
    int64_t offset = number + number / 16 * 3 + number / 128;
    used.insert(offset);
    REQUIRE(twice.ownersOf({number / 64, number % 64}) == std::vector<Indices>{{offset}});
  }
  for (int64_t offset = 0; offset < twice.extents().back(); ++offset)
    REQUIRE(twice.elementAt({offset}).has_value() == used.contains(offset));
}

TEST_CASE("triton: a conversion costs the farthest way that an element goes") {
  auto cost = [](const std::string &from, const std::string &to, const Indices &shape = {32, 32}) {
    return costOf(tileOf(from, shape), tileOf(to, shape));
  };
  std::string rows = blocked("2, 2", "4, 8", "2, 1");
  CHECK(cost(rows, rows) == ConversionCost::None);
  CHECK(cost(blocked("1, 1", "1, 32", "1, 1"), blocked("2, 1", "1, 32", "1, 1")) ==
        ConversionCost::None);
  CHECK(cost(blocked("2, 2", "32, 1", "1, 1"), blocked("2, 2", "32, 1", "1, 1", "0, 1"), {64, 2}) ==
        ConversionCost::Thread);
  CHECK(cost(rows, blocked("1, 4", "8, 4", "2, 1")) == ConversionCost::Warp);
  CHECK(cost(rows, blocked("2, 2", "4, 8", "1, 2")) == ConversionCost::Shared);
  // Every warp has a copy to pick from, but not the other way round.
  std::string copied = blocked("1, 1", "1, 32", "1, 2"), split = blocked("1, 1", "1, 32", "2, 1");
  CHECK(cost(copied, split) == ConversionCost::Thread);
  CHECK(cost(split, copied) == ConversionCost::Shared);
}

TEST_CASE("triton: Intel's dpas gives a lane a column, and B in packed pairs") {
  std::string dpas = "#ttig.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, "
                     "opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [2, 4], repCluster = [2, "
                     "1], A = [16, 16], B = [16, 16], C = [16, 16]}>";
  auto operand = [&](int index) {
    return formatText("#ttg.dot_op<{{opIdx = {0}, parent = {1}, kWidth = {2}}>", index, dpas,
                      index + 1);
  };
  CHECK(typed(dpas, {32, 64}).ownersOf({27, 37}) == std::vector<Indices>{{6, 5, 11}});
  CHECK(typed(operand(0), {32, 32}).ownersOf({27, 21}) ==
        std::vector<Indices>{{4, 5, 27}, {5, 5, 27}, {6, 5, 27}, {7, 5, 27}});
  CHECK(typed(operand(1), {32, 64}).ownersOf({19, 37}) ==
        std::vector<Indices>{{2, 5, 19}, {6, 5, 19}});
}

TEST_CASE("iree: a nested layout follows its definition") {
  auto nested = [](const char *threadStrides) {
    return formatText("#iree_vector_ext.nested_layout<subgroup_tile = [3, 2], batch_tile = [2, 1], "
                      "outer_tile = [1, 2], thread_tile = [4, 2], element_tile = [1, 3], "
                      "subgroup_strides = [1, 3], thread_strides = [{0}]>",
                      threadStrides);
  };
  Layout layout = typed(nested("4, 1"), {});
  REQUIRE(layout.shape() == Indices{24, 24});
  for (int64_t subgroup = 0; subgroup < 6; ++subgroup)
    for (int64_t thread = 0; thread < 16; ++thread)
      for (int64_t reg = 0; reg < 12; ++reg)
        REQUIRE(layout.elementAt({subgroup, thread, reg}) ==
                Indices{(subgroup % 3 * 2 + reg / 6) * 4 + thread / 4,
                        ((subgroup / 3 * 2 + reg / 3 % 2) * 2 + thread % 2) * 3 + reg % 3});
  CHECK_HOLDS(refusalOf(nested("1, 1"), {}), "without a lane");
  CHECK_HOLDS(refusalOf(nested("4, 1")), "lays out 24x24, not 64x64");
}

TEST_CASE("triton: what is unknown or unsound is refused by name") {
  std::string sound = blocked("1, 4", "4, 8", "2, 2");
  auto with = [&](const char *field) { return sound.substr(0, sound.size() - 2) + field + "}>"; };
  CHECK_HOLDS(refusalOf(with(", twist = 2")), "'twist'");
  CHECK_HOLDS(refusalOf("#ttg.slice<{dim = 0, parent = " + with(", twist = 2") + "}>", {64}),
              "'twist'");
  CHECK_HOLDS(refusalOf(with(", order = [0, 1]")), "order twice");
  CHECK_HOLDS(refusalOf(sound, {48, 64}), "powers of two");
  CHECK_HOLDS(refusalOf(sound, {64}), "calls for 1");
  CHECK_HOLDS(refusalOf(sound, {1 << 20, 1 << 20}), "limit");
  CHECK_HOLDS(refusalOf(blocked("1, 3", "4, 8", "2, 2")), "sizePerThread");
  CHECK_HOLDS(refusalOf(blocked("1, 4", "4, 8", "2, 2", "1, 1")), "order");
  CHECK_HOLDS(refusalOf("#ttg.spiral<{a = 1}>"), "#ttg.spiral");
  CHECK_HOLDS(
      refusalOf("#ttg.nvidia_mma<{versionMajor = 1, warpsPerCTA = [2, 2], instrShape = [16, 8]}>"),
      "versionMajor = 1");
  CHECK_HOLDS(refusalOf("#ttg.swizzled_shared<{vec = 8, perPhase = 1, order = [1, 0]}>"),
              "maxPhase");
  CHECK_HOLDS(
      refusalOf("#ttg.nvmma_shared<{swizzlingByteWidth = 128, elementBitWidth = 16}>", {64, 16}),
      "128 bytes");
  CHECK_HOLDS(refusalOf("#ttg.shared_linear<{offset = [[0, 1], [0, 1]]}>", {2, 2}), "no place");
}

TEST_CASE("triton: no damage to a layout's text gets past an answer or a refusal") {
  std::string answers = readFile(sourcePath("test/text/triton/answers.jsonl"));
  uint32_t state = 22;
  auto next = [&] { return (state = state * 1664525 + 1013904223) >> 8; };
  for (llvm::StringRef line : llvm::split(answers, '\n'))
    for (int round = 0; round < 20 && !line.empty(); ++round) {
      std::string type = line.split("\":\"").second.split('"').first.str();
      type[next() % type.size()] = "0129[],<>{}= x"[next() % 14];
      if (std::optional<Tile> read = readTile(type, type); read && read->problem.empty())
        REQUIRE(read->layout.elementAt(Indices(read->layout.axes().size(), 0)));
    }
}
