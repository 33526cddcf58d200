#include "core/numerics/CacheModel.h"

#include "core/numerics/Sheet.h"
#include "test/support/Test.h"

#include <list>
#include <random>
#include <set>

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// The textbook cache: a list for each set, searched on each access.
struct PlainCache {
  struct Line {
    uint64_t number;
    std::set<uint64_t> usedBytes;
  };

  bool hits(uint64_t address, int64_t bytes) {
    uint64_t number = address / cache.lineBytes;
    std::list<Line> &set = sets[number % cache.sets()];
    auto found = std::ranges::find(set, number, &Line::number);
    bool hit = found != set.end();
    if (hit)
      set.splice(set.begin(), set, found);
    else
      set.push_front({number});
    if (int64_t(set.size()) > cache.ways)
      set.pop_back();
    for (int64_t byte = 0; byte < bytes; ++byte)
      usedBytes += set.front().usedBytes.insert(address + byte).second;
    misses += !hit;
    return hit;
  }

  CacheLevel cache;
  std::map<uint64_t, std::list<Line>> sets;
  int64_t misses = 0, usedBytes = 0;
};

constexpr int64_t memoryBytes = 1 << 14;

std::vector<CacheLevel> randomCaches(std::mt19937 &random) {
  std::vector<CacheLevel> caches;
  for (int64_t line = 8 << random() % 4, level = 0, count = 1 + random() % 3; level < count;
       line <<= random() % 2, ++level) {
    int64_t ways = 1 + random() % 5, sets = 1 + random() % (8 << level);
    caches.push_back({ways * sets * line, ways, line});
  }
  return caches;
}

std::vector<int64_t> figuresOf(CacheModel &model, CacheModel::Tally &tally) {
  model.settle(0, memoryBytes, tally);
  std::vector<int64_t> figures;
  for (const LevelTraffic &level : model.trafficOf(tally))
    figures.insert(figures.end(), {level.accesses, level.misses, level.usedBytes});
  return figures;
}

} // namespace

TEST_CASE("cache model: it misses where a list for each set does") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<CacheLevel> caches = randomCaches(random);
    CacheModel model(caches);
    REQUIRE(model.reserve(memoryBytes) == 0U);
    CacheModel::Tally tally;
    std::vector<PlainCache> plain;
    for (const CacheLevel &cache : caches)
      plain.push_back({cache});
    int disagreements = 0;
    for (uint64_t address = 0, count = 0; count < 3000; ++count) {
      int64_t bytes = 1 << random() % 4;
      address = (random() % 8 ? address + random() % 90 : random()) % memoryBytes / bytes * bytes;
      size_t missed = 0;
      while (missed < plain.size() && !plain[missed].hits(address, bytes))
        ++missed;
      disagreements += model.access(address, bytes, tally) != missed;
    }
    CHECK(disagreements == 0);
    model.settle(0, memoryBytes, tally);
    CHECK(model.trafficOf(tally)[0].usedBytes == plain[0].usedBytes);
    for (auto [level, expected] : llvm::zip(model.trafficOf(tally), plain)) {
      CHECK(level.misses == expected.misses);
      CHECK(level.usedBytes <= level.fetchedBytes);
    }
  }
}

TEST_CASE("cache model: a sweep counts as its accesses do one by one") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::vector<CacheLevel> caches = randomCaches(random);
    CacheModel swept(caches), single(caches);
    swept.reserve(memoryBytes);
    single.reserve(memoryBytes);
    CacheModel::Tally sweptTally, singleTally;
    std::vector<CacheModel::Stream> streams;
    int64_t turns = 0;
    for (int loop = 0; loop < 200; ++loop) {
      // Most loops are the one before again, some of them a little further on.
      for (CacheModel::Stream &stream : streams) {
        stream.address += random() % 4 == 0 ? 4 : 0;
        stream.accesses = 0;
      }
      if (loop % 10 == 0)
        streams.clear();
      for (unsigned count = loop % 10 ? 0 : 1 + random() % 3; count > 0; --count) {
        int64_t bytes = random() % 6 ? 4 : 12;
        int64_t stride =
            random() % 2 ? (int64_t(random() % 65) - 32) * 4 : int64_t(random() % 3) * 64;
        streams.push_back(
            {memoryBytes / 2 - 1536 + random() % 768 * 4, stride, bytes, &sweptTally});
        if (random() % 3 == 0)
          streams.push_back(streams.back());
      }
      if (loop % 10 == 0 || random() % 20 == 0)
        turns = 1 + random() % 50;
      if (uint64_t between = random() % memoryBytes; random() % 10 == 0) {
        swept.access(between, 1, sweptTally);
        single.access(between, 1, singleTally);
      }
      swept.sweep(streams, turns);
      for (int64_t turn = 0; turn < turns; ++turn)
        for (const CacheModel::Stream &stream : streams)
          for (int64_t byte = 0; byte < stream.bytes; ++byte) {
            uint64_t address = stream.address + turn * stream.strideBytes + byte;
            if (byte == 0 || address % caches[0].lineBytes == 0)
              single.access(address, 1, singleTally);
            else
              single.extend(address, 1);
          }
    }
    CHECK(figuresOf(swept, sweptTally) == figuresOf(single, singleTally));
  }
}

TEST_CASE("cache model: an outer level learns of the bytes that hits have used") {
  CacheModel model({{64, 1, 64}, {1024, 2, 128}});
  model.reserve(memoryBytes);
  CacheModel::Tally tally;
  for (uint64_t address : {0, 8, 64, 16})
    model.access(address, 8, tally);
  CHECK(figuresOf(model, tally) == std::vector<int64_t>{4, 3, 32, 3, 1, 32});
}

TEST_CASE("cache model: caches that cannot be are refused with the reason") {
  auto problem = [](const std::vector<std::string> &texts) { return errorOf(readCaches(texts)); };
  CHECK(unwrap(readCaches({"48K,12,64", "3145728,16,128"})) ==
        std::vector<CacheLevel>{{49152, 12, 64}, {3 << 20, 16, 128}});
  for (const char *text : {"", "32768", "32K,8", "32K,0,64", "-1,8,64", "32K,8,64,1", "x,y,z"})
    CHECK_HOLDS(problem({text}), "BYTES,WAYS,LINE");
  CHECK_HOLDS(problem({"32K,8,48"}), "power of two");
  CHECK_HOLDS(problem({"1000,8,64"}), "no whole number of sets");
  CHECK_HOLDS(problem({"4000000M,8,64"}), "at most");
  CHECK_HOLDS(problem({"32K,8,64", "1M,8,32"}), "shorter");
  CHECK_HOLDS(problem(std::vector<std::string>(5, "32K,8,64")), "1 to 4 levels");
}

TEST_CASE("sheet: rectangles cover just the marked elements of a packed buffer") {
  // 2 rows of 3 blocks of 4x5.
  Sheet sheet({.bytes = 480, .elementBytes = 4, .shape = {2, 3, 4, 5}});
  REQUIRE(std::pair(sheet.rows(), sheet.columns()) == std::pair(8L, 15L));
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    llvm::BitVector marks(120);
    std::multiset<std::pair<int64_t, int64_t>> expected, covered;
    for (int element = 0; element < 120; ++element)
      if (int(random() % 20) <= round) {
        marks.set(element);
        expected.emplace(element / 60 * 4 + element / 5 % 4, element / 20 % 3 * 5 + element % 5);
      }
    for (const CellRect &rect : sheet.cover(marks))
      for (int64_t cell = 0; cell < rect.rows * rect.columns; ++cell)
        covered.emplace(rect.row + cell / rect.columns, rect.column + cell % rect.columns);
    CHECK(covered == expected);
  }
}

TEST_CASE("sheet: a checkerboard of a million elements takes few rectangles") {
  Sheet sheet({.bytes = 1001L * 1001, .shape = {1001, 1001}});
  llvm::BitVector marks(1001 * 1001);
  for (unsigned element = 0; element < marks.size(); element += 2)
    marks.set(element);
  CHECK(sheet.cover(marks) == std::vector<CellRect>{{0, 0, 1001, 1001}});
}
