#include "core/numerics/Nests.h"

#include "core/base/Error.h"
#include "core/numerics/TileCountsText.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {
namespace {

constexpr size_t mostSheets = 4;

/// Each buffer once: the innermost loop's first, and of one loop's the largest first.
std::vector<BufferTraffic> buffersAround(const StepTraffic &traffic, uint32_t innermost) {
  std::vector<BufferTraffic> found;
  for (std::optional<uint32_t> loop = innermost; loop; loop = traffic.loops[*loop].parent) {
    auto known = std::ptrdiff_t(found.size());
    for (uint32_t id : traffic.loops[*loop].buffers)
      if (const BufferTraffic *buffer = traffic.findBuffer(id);
          buffer && !buffer->shape.empty() &&
          std::ranges::find(found, id, &BufferTraffic::id) == found.end())
        found.push_back(*buffer);
    std::stable_sort(found.begin() + known, found.end(),
                     [](const auto &a, const auto &b) { return a.bytes > b.bytes; });
  }
  return found;
}

std::vector<BufferTraffic> chooseSheets(const StepTraffic &traffic, uint32_t loop) {
  std::vector<BufferTraffic> around = buffersAround(traffic, loop);
  auto withRole = [](llvm::ArrayRef<BufferTraffic> buffers, MatrixRole role) {
    const auto *found = std::ranges::find(buffers, role, &BufferTraffic::role);
    return found == buffers.end() ? nullptr : found;
  };
  const BufferTraffic *a = withRole(around, MatrixRole::A), *b = withRole(around, MatrixRole::B);
  const BufferTraffic *c = withRole(around, MatrixRole::C);
  // Sums may stay in registers for all of the nest.
  c = c ? c : withRole(traffic.buffers, MatrixRole::C);
  if (a && b && c)
    return {*a, *b, *c};
  around.resize(std::min(around.size(), mostSheets));
  return around;
}

/// The innermost loop whose turn covers enough to have a shape.
uint32_t tellingDepth(const StepTraffic &traffic, const Nest &nest) {
  constexpr int64_t manyAccesses = 500, fewestFrames = 32;
  uint32_t depth = nest.size() - 1;
  int64_t enough = std::min(manyAccesses, traffic.loops[nest.back()].accesses / fewestFrames);
  auto isTelling = [&](const TracedLoop &loop) { return loop.accesses / loop.turns >= enough; };
  // Each turn of a matrix unit moves whole tiles.
  while (depth > 0 && !traffic.tiles.multiplies.count && !isTelling(traffic.loops[nest[depth]]))
    --depth;
  return depth;
}

} // namespace

std::vector<Nest> nestsOf(const StepTraffic &traffic) {
  auto isBusy = [](const TracedLoop &loop) { return loop.turns > 0 && loop.accesses > 0; };
  std::vector<bool> hasInner(traffic.loops.size());
  for (const TracedLoop &loop : traffic.loops)
    if (isBusy(loop) && loop.parent)
      hasInner[*loop.parent] = true;
  std::vector<Nest> nests;
  for (auto [index, innermost] : llvm::enumerate(traffic.loops)) {
    if (!isBusy(innermost) || hasInner[index])
      continue;
    Nest &nest = nests.emplace_back(1, index);
    for (auto loop = innermost.parent; loop; loop = traffic.loops[*loop].parent)
      if (const TracedLoop &outer = traffic.loops[*loop];
          outer.turns > 0 && !(outer.onDevice && outer.least == outer.greatest))
        nest.insert(nest.begin(), *loop);
  }
  auto weight = [&](const Nest &nest) {
    const TracedLoop &innermost = traffic.loops[nest.back()];
    auto reads = [&](MatrixRole role) {
      return llvm::any_of(innermost.buffers, [&](uint32_t id) {
        const BufferTraffic *buffer = traffic.findBuffer(id);
        return buffer && buffer->role == role;
      });
    };
    return std::pair(reads(MatrixRole::A) && reads(MatrixRole::B), innermost.accesses);
  };
  llvm::stable_sort(nests, [&](const Nest &a, const Nest &b) { return weight(a) > weight(b); });
  return nests;
}

std::string describe(const Nest &nest, const StepTraffic &traffic) {
  const TracedLoop &innermost = traffic.loops[nest.back()];
  return formatText("{0}, printed line {1}: {2} of the accesses", innermost.op,
                    innermost.printedLine,
                    shareText(double(innermost.accesses) / double(traffic.levels[0].accesses)));
}

NestShot shotOf(const StepTraffic &traffic, const Nest &nest, uint32_t level,
                std::optional<uint32_t> depth) {
  uint32_t played = depth.value_or(tellingDepth(traffic, nest));
  return {nest, played, level, chooseSheets(traffic, nest[played])};
}

bool showsProduct(const NestShot &shot) {
  return std::ranges::equal(shot.sheets, std::array{MatrixRole::A, MatrixRole::B, MatrixRole::C},
                            {}, &BufferTraffic::role);
}

int64_t turnAtDepth(const NestFrame &frame, const NestShot &shot, uint32_t depth) {
  return frame.loops[depth].turnsBegun - (depth <= shot.depth);
}

} // namespace tilescope
