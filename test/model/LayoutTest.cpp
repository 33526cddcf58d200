#include "core/model/Layout.h"

#include "test/support/Test.h"

#include <map>
#include <random>
#include <set>

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::vector<Indices> everyIndex(const Indices &shape) {
  std::vector<Indices> all{{}};
  for (int64_t extent : shape)
    for (const Indices &start : std::exchange(all, {}))
      for (int64_t index = 0; index < extent; ++index) {
        all.push_back(start);
        all.back().push_back(index);
      }
  return all;
}

/// Digits in random order on three axes, with sharing, padding and sometimes gaps.
Layout randomLayout(const Indices &shape, std::mt19937 &random) {
  std::vector<Axis> axes{{"a"}, {"b"}, {"c"}};
  for (auto [dimension, extent] : llvm::enumerate(shape))
    for (int64_t stride = 1; stride < extent;) {
      int64_t distinct = 2 + random() % 2, extra = random() % 6 == 0;
      axes[random() % 3].digits.push_back(
          {distinct + extra, uint32_t(dimension), stride, extra ? distinct : 0});
      stride *= distinct + (random() % 12 == 0);
    }
  if (random() % 4 == 0)
    axes[random() % 3].digits.push_back(Digit::copies(2));
  for (Axis &axis : axes)
    std::ranges::shuffle(axis.digits, random);
  return unwrap(Layout::create(shape, axes));
}

/// The table that a layout never builds.
std::map<Indices, std::vector<Indices>> ownersByTable(const Layout &layout) {
  std::map<Indices, std::vector<Indices>> table;
  for (const Indices &position : everyIndex(layout.extents()))
    if (std::optional<Indices> element = layout.elementAt(position))
      table[*element].push_back(position);
  return table;
}

Layout subgroups(int64_t side, bool rowsFastest) {
  std::vector<Digit> digits{{2, 0, side / 2}, {2, 1, side / 2}};
  if (rowsFastest)
    std::ranges::reverse(digits);
  return unwrap(Layout::create(
      {side, side}, {{"subgroup", digits}, {"value", {{side / 2, 0, 1}, {side / 2, 1, 1}}}}));
}

} // namespace

TEST_CASE("layout: with XOR, look-up and comparison agree with a table") {
  Layout worked = unwrap(Layout::linear({4, 4}, {{"offset", {{0, 1}, {0, 2}, {1, 1}, {2, 2}}}}));
  CHECK(worked.elementAt({13}) == Indices{3, 2});
  CHECK_HOLDS(errorOf(Layout::linear({6}, {})), "powers of two");
  CHECK_HOLDS(errorOf(Layout::linear({4}, {{"a", {{4}}}})), "no element");

  std::mt19937 random(22);
  Indices shape{4, 8};
  for (int round = 0; round < 60; ++round) {
    std::vector<LinearAxis> axes{{"a"}, {"b"}, {"c"}};
    std::vector<int64_t> bits{0, 0, 1, 2, 4, 8, 16};
    std::ranges::shuffle(bits, random);
    for (int64_t bit : bits)
      axes[random() % 3].bases.push_back(rowMajorIndices(round % 3 ? random() % 32 : bit, shape));
    Layout layout = unwrap(Layout::linear(shape, axes)), other = randomLayout(shape, random);
    std::map<Indices, std::vector<Indices>> table;
    for (const Indices &position : everyIndex(layout.extents())) {
      Indices element{0, 0};
      for (auto [axis, index] : llvm::zip(axes, position))
        for (auto [bit, basis] : llvm::enumerate(axis.bases))
          if (index >> bit & 1)
            element = {element[0] ^ basis[0], element[1] ^ basis[1]};
      REQUIRE(layout.elementAt(position) == element);
      table[element].push_back(position);
    }
    int64_t changed = 0;
    for (const Indices &element : everyIndex(shape)) {
      const std::vector<Indices> &owners = table[element];
      REQUIRE(layout.ownersOf(element) == owners);
      REQUIRE(layout.firstOwnerOf(element).value_or(Indices()) ==
              (owners.empty() ? Indices() : owners.front()));
      std::set<Indices> onB;
      for (const Indices &owner : owners)
        onB.insert({owner[1]});
      std::vector<Indices> ids(onB.begin(), onB.end());
      REQUIRE(layout.ownersOf(element, {"b"}) == ids);
      changed += other.ownersOf(element, {"b"}) != ids;
    }
    CHECK(compareOwners(layout, other, {"b"}).changed == changed);
  }
}

TEST_CASE("layout: the worked example holds") {
  Layout layout = unwrap(Layout::create({64, 64}, {{"subgroup", {{2, 0, 16}, {4, 1, 16}}},
                                                   {"round", {{2, 0, 32}}},
                                                   {"value", {{16, 0, 1}, {16, 1, 1}}}}));
  CHECK(layout.elementAt({6, 1, 18}) == Indices{49, 34});
  CHECK(layout.ownersOf({49, 34}) == std::vector<Indices>{{6, 1, 18}});
  CHECK(layout.blockOf({"subgroup"}) == Indices{16, 16});
  CHECK_FALSE(layout.elementAt({8, 0, 0}));
  CHECK(layout.ownersOf({64, 0}).empty());
}

TEST_CASE("layout: owners are exactly the positions that hold an element") {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    Indices shape{int64_t(1 + random() % 6), int64_t(1 + random() % 7)};
    Layout layout = randomLayout(shape, random);
    if (round % 5 == 0 && llvm::product_of(layout.extents()) < 60)
      layout = unwrap(layout.then(randomLayout(layout.extents(), random)));
    auto table = ownersByTable(layout);
    bool agree = llvm::all_of(everyIndex(shape), [&](const Indices &element) {
      const std::vector<Indices> &owners = table[element];
      return layout.ownersOf(element) == owners &&
             layout.firstOwnerOf(element) ==
                 (owners.empty() ? std::nullopt : std::optional(owners.front()));
    });
    CAPTURE(round);
    REQUIRE(agree);
  }
}

TEST_CASE("layout: comparing owners agrees with comparing every element") {
  std::mt19937 random(2);
  for (int round = 0; round < 150; ++round) {
    Indices shape{int64_t(1 + random() % 7), int64_t(1 + random() % 14)};
    Layout from = randomLayout(shape, random), to = randomLayout(shape, random);
    auto before = ownersByTable(from), after = ownersByTable(to);
    auto onFirstAxis = [](const std::vector<Indices> &owners) {
      std::set<int64_t> ids;
      for (const Indices &owner : owners)
        ids.insert(owner.front());
      return ids;
    };
    int64_t changed = 0, sent = 0;
    for (const Indices &element : everyIndex(shape)) {
      changed += onFirstAxis(before[element]) != onFirstAxis(after[element]);
      sent += !std::ranges::includes(onFirstAxis(before[element]), onFirstAxis(after[element]));
    }
    OwnerChange change = compareOwners(from, to, {"a"});
    CAPTURE(round);
    REQUIRE(change.total == shape[0] * shape[1]);
    REQUIRE(change.changed == changed);
    REQUIRE(change.sent == sent);
  }
}

TEST_CASE("layout: a trillion elements compare without a table") {
  constexpr int64_t side = 1 << 20;
  CHECK(compareOwners(subgroups(side, false), subgroups(side, true), {"subgroup"}).changed ==
        side * side / 2);
  CHECK(compareOwners(subgroups(64, false), subgroups(64, true), {"subgroup"}).changed == 2048);
}

TEST_CASE("layout: what makes no sense is refused with its numbers") {
  CHECK_HOLDS(errorOf(Layout::create({8}, {{"a", {{4, 0, 1}}}, {"b", {{2, 0, 2}}}})),
              "'b' steps by 2 along dimension 0, where others span 4");
  CHECK_HOLDS(errorOf(Layout::create({8}, {{"a", {{4, 1, 1}}}})), "dimension 1");
  CHECK_HOLDS(errorOf(Layout::create({0, 4}, {})), "0x4 has no elements");
  CHECK_HOLDS(errorOf(Layout::create({1LL << 40, 1LL << 40}, {})), "2^60");
  CHECK_HOLDS(errorOf(subgroups(4, true).then(subgroups(8, true))), "8x8");
}

TEST_CASE("layout: indices are read as people write them") {
  for (const char *text : {"3,17", "[3, 17]", "3x17", " 3 , 17 "})
    CHECK(parseIndices(text) == Indices{3, 17});
  for (const char *text : {"3,", "-1,2", "3x?", "99999999999999999999"})
    CHECK_FALSE(parseIndices(text));
}
