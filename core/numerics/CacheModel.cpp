#include "core/numerics/CacheModel.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <utility>

namespace tilescope {

constexpr uint64_t mostLinesOfMemory = 1 << 28;

CacheModel::CacheModel(llvm::ArrayRef<CacheLevel> caches) {
  for (const CacheLevel &cache : caches) {
    unsigned lineShift = llvm::Log2_64(cache.lineBytes);
    Level &level =
        levels.emplace_back(Level{std::vector<Node>(1 + cache.sets()), uint32_t(cache.sets()),
                                  uint32_t(cache.ways), lineShift, std::max(lineShift, 6U) - 6});
    for (uint32_t head = 1; head <= level.sets; ++head)
      level.nodes[head] = {head, head};
  }
}

std::optional<uint64_t> CacheModel::reserve(int64_t bytes) {
  uint64_t end = llvm::alignTo(reserved + bytes, lineBytes(levels.size() - 1));
  if (bytes < 0 || end / lineBytes() > mostLinesOfMemory)
    return std::nullopt;
  for (Level &level : levels)
    level.nodes.resize(level.nodeOf(end));
  return std::exchange(reserved, end);
}

inline uint64_t CacheModel::Level::grainsOf(uint64_t address, int64_t bytes) const {
  uint64_t first = address & ((uint64_t(1) << lineShift) - 1), last = first + bytes - 1;
  return (uint64_t(2) << (last >> grainShift)) - (uint64_t(1) << (first >> grainShift));
}

[[gnu::always_inline]] inline bool CacheModel::Level::refresh(uint64_t address) {
  Node *all = nodes.data();
  auto line = uint32_t(address >> lineShift);
  uint32_t self = nodeOf(address), head = 1 + (sets & (sets - 1) ? line % sets : line & (sets - 1));
  auto unlink = [all](Node &node) {
    all[node.newer].older = node.older;
    all[node.older].newer = node.newer;
    node.newer = 0;
  };
  bool held = all[self].newer != 0;
  if (held)
    unlink(all[self]);
  else if (all[head].used == ways)
    unlink(all[all[head].newer]);
  else
    ++all[head].used;
  uint32_t newest = std::exchange(all[head].older, self);
  all[newest].newer = self;
  all[self].newer = head;
  all[self].older = newest;
  return held;
}

/// A line's use is counted only when it is fetched again, so an eviction costs nothing. The next
/// level, which saw none of the hits, learns of them then.
[[gnu::always_inline]] inline void CacheModel::handOnUse(size_t level, uint64_t address,
                                                         Tally &tally) {
  Level &inner = levels[level];
  uint64_t used = std::exchange(inner.nodes[inner.nodeOf(address)].used, 0);
  tally.usedGrains[level] += std::popcount(used);
  if (&inner == &levels.back())
    return;
  Level &outer = levels[level + 1];
  uint64_t &handed = outer.nodes[outer.nodeOf(address)].used;
  if (inner.lineShift == outer.lineShift) {
    handed |= used;
    return;
  }
  uint64_t start = address >> inner.lineShift << inner.lineShift;
  for (; used; used &= used - 1)
    handed |= outer.grainsOf(start + (uint64_t(std::countr_zero(used)) << inner.grainShift),
                             int64_t(1) << inner.grainShift);
}

[[gnu::always_inline]] inline size_t CacheModel::fetch(uint64_t address, Tally &tally) {
  size_t level = 0;
  for (Level &each : levels) {
    if (each.refresh(address))
      break;
    ++tally.misses[level];
    handOnUse(level++, address, tally);
  }
  return level;
}

void CacheModel::extend(uint64_t address, int64_t bytes) {
  Level &first = levels.front();
  first.nodes[first.nodeOf(address)].used |= first.grainsOf(address, bytes);
}

size_t CacheModel::access(uint64_t address, int64_t bytes, Tally &tally) {
  ++tally.accesses;
  last.cursors.clear();
  size_t missed = fetch(address, tally);
  extend(address, bytes);
  return missed;
}

bool CacheModel::holds(size_t level, uint64_t address) const {
  return levels[level].nodes[levels[level].nodeOf(address)].newer != 0;
}

void CacheModel::sweep(llvm::MutableArrayRef<Stream> streams, int64_t turns) {
  const Level &first = levels.front();
  const int64_t line = lineBytes();
  auto staysWithinLines = [&](const Stream &stream) {
    return std::has_single_bit(uint64_t(stream.bytes)) && stream.bytes <= line &&
           ((stream.address | stream.strideBytes) & (stream.bytes - 1)) == 0;
  };
  if (first.grainShift || !llvm::all_of(streams, staysWithinLines)) {
    for (int64_t turn = 0; turn < turns; ++turn)
      for (Stream &stream : streams)
        for (uint64_t at = stream.address + turn * stream.strideBytes, end = at + stream.bytes;
             at < end; at = (at | (line - 1)) + 1, ++stream.accesses)
          access(at, std::min<int64_t>(end - at, line - (at & (line - 1))), *stream.tally);
    return;
  }

  llvm::SmallVector<Cursor, 16> cursors;
  for (Stream &stream : streams) {
    stream.tally->accesses += stream.accesses = turns;
    Cursor cursor{stream.address, uint64_t(stream.strideBytes), first.grainsOf(0, stream.bytes),
                  stream.tally};
    // The store that follows a load of the same bytes changes nothing.
    if (cursors.empty() || cursors.back() != cursor)
      cursors.push_back(cursor);
  }
  // This bounds the memory that `last` takes.
  constexpr int64_t mostAtOnce = 1 << 16;
  for (; turns > 0; turns -= mostAtOnce) {
    int64_t part = std::min(turns, mostAtOnce);
    if (!last.visits.empty() && repeatsLastSweep(cursors, part))
      sweepAsBefore(cursors, part);
    else
      sweepAfresh(cursors, part);
  }
}

bool CacheModel::repeatsLastSweep(llvm::ArrayRef<Cursor> cursors, int64_t turns) const {
  const uint64_t line = lineBytes();
  auto takesSameLines = [&](const Cursor &now, const Cursor &before) {
    uint64_t slack = now.stride % line == 0 ? line : 1;
    return now.stride == before.stride && now.grains == before.grains &&
           (now.address ^ before.address) < slack;
  };
  return last.depths.size() == turns * cursors.size() &&
         std::ranges::equal(cursors, last.cursors, takesSameLines);
}

void CacheModel::sweepAfresh(llvm::MutableArrayRef<Cursor> cursors, int64_t turns) {
  bool missesAlike = repeatsLastSweep(cursors, turns);
  last.cursors.assign(cursors.begin(), cursors.end());
  last.depths.resize(turns * cursors.size());
  uint8_t *depths = last.depths.data();
  Node *lines = &levels.front().nodes[levels.front().nodeOf(0)];
  const uint32_t sets = levels.front().sets;
  const unsigned lineShift = levels.front().lineShift;
  const uint64_t withinLine = lineBytes() - 1;
  for (int64_t turn = 0; turn < turns; ++turn)
    for (Cursor &cursor : cursors) {
      uint64_t address = std::exchange(cursor.address, cursor.address + cursor.stride);
      Node &node = lines[address >> lineShift];
      bool isNewest = node.newer - 1 < sets;
      uint8_t depth = isNewest ? 0 : fetch(address, *cursor.tally);
      missesAlike &= std::exchange(*depths++, depth) == depth;
      node.used |= cursor.grains << (address & withinLine);
    }
  last.visits.clear();
  if (missesAlike && shareNoLine(last.cursors, turns))
    listVisits(turns);
}

bool CacheModel::shareNoLine(llvm::ArrayRef<Cursor> cursors, int64_t turns) const {
  llvm::SmallVector<std::pair<uint64_t, uint64_t>, 16> spans;
  const unsigned lineShift = levels.back().lineShift;
  for (const Cursor &cursor : cursors) {
    uint64_t from = cursor.address >> lineShift;
    uint64_t to = (cursor.address + (turns - 1) * cursor.stride) >> lineShift;
    spans.emplace_back(std::min(from, to), std::max(from, to));
  }
  llvm::sort(spans);
  auto overlap = [](auto lower, auto higher) { return lower.second >= higher.first; };
  return std::ranges::adjacent_find(spans, overlap) == spans.end();
}

void CacheModel::listVisits(int64_t turns) {
  const uint64_t withinLine = lineBytes() - 1;
  for (auto [index, cursor] : llvm::enumerate(last.cursors)) {
    std::vector<Visit> &visits = last.visits.emplace_back();
    for (int64_t turn = 0; turn < turns; ++turn) {
      uint64_t address = cursor.address + turn * cursor.stride;
      uint8_t depth = last.depths[turn * last.cursors.size() + index];
      if (depth || visits.empty() || (visits.back().address ^ address) > withinLine)
        visits.push_back({address, 0, depth});
      visits.back().used |= cursor.grains << (address & withinLine);
    }
  }
}

/// Only the use of lines is left to count, and for that each cursor can go by itself.
void CacheModel::sweepAsBefore(llvm::MutableArrayRef<Cursor> cursors, int64_t turns) {
  Node *lines = &levels.front().nodes[levels.front().nodeOf(0)];
  const unsigned lineShift = levels.front().lineShift;
  const uint64_t withinLine = lineBytes() - 1;
  for (auto [cursor, visits] : llvm::zip(cursors, last.visits)) {
    // A cursor that strides by whole lines may have moved within them.
    uint64_t moved =
        cursor.stride & withinLine ? 0 : cursor.grains << (cursor.address & withinLine);
    Tally &tally = *cursor.tally;
    for (const Visit &visit : visits) {
      for (size_t level = 0; level < visit.depth; ++level) {
        ++tally.misses[level];
        handOnUse(level, visit.address, tally);
      }
      lines[visit.address >> lineShift].used |= moved ? moved : visit.used;
    }
    cursor.address += turns * cursor.stride;
  }
}

void CacheModel::settle(uint64_t address, int64_t bytes, Tally &tally) {
  for (size_t level = 0; level < levels.size(); ++level)
    for (uint64_t at = address; at < address + bytes; at += lineBytes(level))
      handOnUse(level, at, tally);
}

std::vector<LevelTraffic> CacheModel::trafficOf(const Tally &tally) const {
  std::vector<LevelTraffic> traffic;
  for (auto [index, level] : llvm::enumerate(levels))
    traffic.push_back({index ? tally.misses[index - 1] : tally.accesses, tally.misses[index],
                       tally.misses[index] << level.lineShift,
                       tally.usedGrains[index] << level.grainShift});
  return traffic;
}

} // namespace tilescope
