// Block loads and stores: of a whole block, or of each lane's share as the hardware deals it out.
#include "passes/emulate/Emulator.h"
#include "passes/emulate/xegpu/runtime/ElementSize.h"
#include "passes/emulate/xegpu/runtime/Scheduler.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <cstring>

namespace tilescope::simulator {
namespace {

using Offsets = std::array<int64_t, maxBlockRank>;

struct Operands {
  const Surface *surface;
  Offsets offsets;
  char *value;
};

int64_t heightOf(const BlockSite &site) { return site.shape[2]; }
int64_t widthOf(const BlockSite &site) { return site.shape[3]; }
int64_t elementsOf(const BlockSite &site) {
  return site.count * site.shape[0] * site.shape[1] * heightOf(site) * widthOf(site);
}

/// Room for a site's blocks as they lie in memory, and for one more element, which is zero.
char *scratchTile(const BlockSite &site) {
  static std::vector<uint64_t> words;
  const int64_t bytes = elementsOf(site) * site.elementBytes;
  words.resize(std::max<size_t>(words.size(), bytes / sizeof(uint64_t) + 2));
  char *tile = reinterpret_cast<char *>(words.data());
  std::memset(tile + bytes, 0, sizeof(uint64_t));
  return tile;
}

void copyRow(char *to, const char *from, int64_t bytes) {
  // Rows of hardware blocks are worth a copy of fixed size.
  if (bytes == 32)
    std::memcpy(to, from, 32);
  else if (bytes == 64)
    std::memcpy(to, from, 64);
  else
    std::memcpy(to, from, bytes);
}

/// Moves the part of a 2-D block at (y, x) of `plane` that is within bounds. Returns its bytes.
int64_t transferPlane(const BlockSite &site, const Surface &surface, char *plane, int64_t y,
                      int64_t x, char *tile) {
  const int64_t bytes = site.elementBytes, width = widthOf(site), height = heightOf(site);
  const int64_t top = std::max<int64_t>(0, -y), bottom = std::min(height, surface.sizes[2] - y);
  const int64_t left = std::max<int64_t>(0, -x), right = std::min(width, surface.sizes[3] - x);
  if (!site.isStore && (!plane || top || left || bottom < height || right < width))
    std::memset(tile, 0, height * width * bytes);
  if (!plane || top >= bottom || left >= right) {
    reportAccess({}, site.isStore);
    return 0;
  }
  const int64_t run = surface.strideBytes[3] == bytes ? right - left : 1;
  for (int64_t column = left; column < right; column += run) {
    char *corner =
        plane + (y + top) * surface.strideBytes[2] + (x + column) * surface.strideBytes[3];
    reportAccess({corner, run * bytes, bottom - top, surface.strideBytes[2]}, site.isStore);
    for (int64_t row = top; row < bottom; ++row) {
      char *memory = corner + (row - top) * surface.strideBytes[2];
      char *held = tile + (row * width + column) * bytes;
      if (site.isStore)
        writeWatched(site, memory, held, run, bytes, [&](int64_t i) -> std::string {
          if (site.rank == 1)
            return llvm::formatv("element {0}", x + column + i);
          return llvm::formatv("element [{0}, {1}]", y + row, x + column + i);
        });
      else
        copyRow(held, memory, run * bytes);
    }
  }
  return (bottom - top) * (right - left) * bytes;
}

/// Moves a site's blocks between memory and `tile`, which holds one after another.
void transfer(const BlockSite &site, const Operands &operands, char *tile) {
  const Surface &surface = *operands.surface;
  Offsets at;
  for (int d = 0; d < maxBlockRank; ++d)
    at[d] = surface.offsets[d] + operands.offsets[d];
  int64_t movedBytes = 0;
  for (int64_t block = 0; block < site.count; ++block)
    for (int64_t i = at[0]; i < at[0] + site.shape[0]; ++i)
      for (int64_t j = at[1]; j < at[1] + site.shape[1]; ++j) {
        const bool inside = i >= 0 && i < surface.sizes[0] && j >= 0 && j < surface.sizes[1];
        char *plane = surface.base + i * surface.strideBytes[0] + j * surface.strideBytes[1];
        movedBytes += transferPlane(site, surface, inside ? plane : nullptr, at[2],
                                    at[3] + block * widthOf(site), tile);
        tile += heightOf(site) * widthOf(site) * site.elementBytes;
      }
  if (runWatcher)
    runWatcher->movedTiles({1, movedBytes, elementsOf(site) * site.elementBytes}, site.isStore);
}

void loadWholeRearranged(const BlockSite &site, const Operands &operands) {
  char *tile = scratchTile(site);
  transfer(site, operands, tile);
  const int64_t height = heightOf(site), width = widthOf(site), p = site.packing;
  const int64_t rows = site.transpose ? width : height, columns = site.transpose ? height : width;
  const int64_t down = site.transpose ? 1 : width, across = site.transpose ? width : 1;
  copyStrided({{},
               site.elementBytes,
               4,
               {elementsOf(site) / (height * width), rows / p, p, columns},
               {height * width, down * p, down, across},
               {height * width, columns * p, 1, p}},
              operands.value, tile);
}

bool hardwareHas(const BlockSite &site) {
  enum Kind : uint8_t { Load, Transform, Transpose, Store };
  struct Shapes {
    Kind kind;
    int bits, width, minHeight, maxHeight, minCount, maxCount;
  };
  static constexpr Shapes legal[] = {
      {Load, 8, 32, 1, 32, 1, 2},        {Load, 8, 16, 8, 32, 4, 4},
      {Load, 16, 16, 1, 32, 1, 2},       {Load, 32, 8, 1, 32, 1, 2},
      {Load, 32, 16, 1, 32, 1, 1},       {Transform, 8, 16, 32, 32, 1, 4},
      {Transform, 16, 16, 16, 32, 1, 2}, {Transpose, 32, 8, 16, 32, 1, 1},
      {Store, 8, 16, 1, 8, 1, 1},        {Store, 8, 32, 1, 8, 1, 1},
      {Store, 16, 16, 1, 8, 1, 1},       {Store, 32, 16, 1, 8, 1, 1}};
  const Kind kind = site.isStore       ? Store
                    : site.transpose   ? Transpose
                    : site.packing > 1 ? Transform
                                       : Load;
  const int64_t height = heightOf(site);
  return !(site.transpose && site.packing > 1) && llvm::isPowerOf2_64(height) &&
         llvm::isPowerOf2_64(site.count) && llvm::any_of(legal, [&](const Shapes &shapes) {
           return shapes.kind == kind && shapes.bits == site.elementBytes * 8 &&
                  shapes.width == widthOf(site) && height >= shapes.minHeight &&
                  height <= shapes.maxHeight && site.count >= shapes.minCount &&
                  site.count <= shapes.maxCount;
         });
}

std::string describeMissingShape(const BlockSite &site) {
  return llvm::formatv("the hardware has no {0}{1}block {2} of {3}x{4} {5}-bit elements{6}",
                       site.transpose ? "transposing " : "", site.packing > 1 ? "packing " : "",
                       site.isStore ? "store" : "load", heightOf(site), widthOf(site),
                       site.elementBytes * 8,
                       site.count > 1 ? " with array length " + std::to_string(site.count) : "");
}

/// For each lane in turn, the index in the scratch tile of each element that it holds.
std::vector<int32_t> dealOut(const BlockSite &site) {
  const int64_t height = heightOf(site), width = widthOf(site), p = site.packing;
  const int64_t held = site.laneBytes / site.elementBytes, total = elementsOf(site);
  // A unit is what fills a slot: one element, or the `p` that are packed into 32 bits.
  const int64_t unitRows = llvm::divideCeil(site.transpose ? width : height, p);
  const int64_t unitWidth = llvm::PowerOf2Ceil(site.transpose ? height : width);
  const int64_t slotsPerBlock = llvm::divideCeil(unitRows * unitWidth, xeLanes);
  std::vector<int32_t> sources(xeLanes * held, total);
  for (int64_t i = 0; i < total; ++i) {
    int64_t row = i / width % height, column = i % width;
    if (site.transpose)
      std::swap(row, column);
    const int64_t unitRow = row / p;
    int64_t lane = 0, slot = 0;
    if (site.rank == 1) {
      lane = column % xeLanes;
      slot = column / xeLanes;
    } else if (unitWidth <= xeLanes) {
      const int64_t rowsPerSlot = xeLanes / unitWidth;
      lane = unitRow % rowsPerSlot * unitWidth + column;
      slot = unitRow / rowsPerSlot;
    } else {
      const int64_t slotsPerRow = unitWidth / xeLanes;
      lane = column / slotsPerRow;
      slot = unitRow * slotsPerRow + column % slotsPerRow;
    }
    const int64_t position = (i / (height * width) * slotsPerBlock + slot) * p + row % p;
    if (position < held)
      sources[lane * held + position] = i;
  }
  return sources;
}

const int32_t *sourcesOf(const BlockSite &site) {
  static llvm::DenseMap<const BlockSite *, std::vector<int32_t>> known;
  auto [entry, isNew] = known.try_emplace(&site);
  if (isNew) {
    if (site.rank > 1 && !hardwareHas(site))
      reportOnce(site, [&] { return describeMissingShape(site); });
    entry->second = dealOut(site);
  }
  return entry->second.data();
}

void checkSurface(const BlockSite &site, const Operands &operands) {
  const Surface &surface = *operands.surface;
  const int64_t pitch = surface.strideBytes[2], width = surface.sizes[3] * site.elementBytes;
  const int64_t x = (surface.offsets[3] + operands.offsets[3]) * site.elementBytes;
  if (pitch < width || pitch % 16 || width % 4 || x % 4 ||
      surface.strideBytes[3] != site.elementBytes)
    reportOnce(site, [&] {
      return llvm::formatv("a block access needs contiguous rows, a width and a column offset in "
                           "multiples of 4 bytes and a pitch in multiples of 16 that holds a row; "
                           "here they are {0}, {1} and {2} bytes",
                           width, x, pitch);
    });
}

void accessPerLane(const Site &anySite, Meeting meeting) {
  const auto &site = static_cast<const BlockSite &>(anySite);
  const Operands &first = meeting.of<Operands>(0);
  const int32_t *sources = sourcesOf(site);
  if (site.rank > 1)
    checkSurface(site, first);
  char *tile = scratchTile(site);
  if (!site.isStore)
    transfer(site, first, tile);
  withElementSize(site.elementBytes, [&]<class T>(T) {
    const int64_t held = site.laneBytes / sizeof(T);
    auto *elements = reinterpret_cast<T *>(tile);
    for (int lane = 0; lane < xeLanes; ++lane, sources += held) {
      const Operands &operands = meeting.of<Operands>(lane);
      if (operands.offsets[2] != first.offsets[2] || operands.offsets[3] != first.offsets[3])
        reportOnce(site, [] { return "the lanes of a block access name different blocks"; });
      auto *value = reinterpret_cast<T *>(operands.value);
      if (site.isStore)
        for (int64_t i = 0; i < held; ++i)
          elements[sources[i]] = value[i];
      else
#pragma GCC unroll 8
        for (int64_t i = 0; i < held; ++i)
          value[i] = elements[sources[i]];
    }
  });
  if (site.isStore)
    transfer(site, first, tile);
}

void storeWhole(const Site &site, Meeting meeting) {
  const Operands &operands = meeting.of<Operands>(llvm::countr_zero(meeting.lanes));
  transfer(static_cast<const BlockSite &>(site), operands, operands.value);
}

void accessWhole(const BlockSite &site, const Operands &operands) {
  if (site.isStore)
    meet(site, Quorum::Convergent, operands, storeWhole);
  else if (site.transpose || site.packing > 1)
    loadWholeRearranged(site, operands);
  else
    transfer(site, operands, operands.value);
}

} // namespace

void accessBlock(const BlockSite &site, const Surface &surface, char *value, int64_t offset0,
                 int64_t offset1, int64_t offset2, int64_t offset3) {
  if (site.laneBytes)
    return meet(site, Quorum::Whole,
                Operands{&surface, {offset0, offset1, offset2, offset3}, value}, accessPerLane);
  accessWhole(site, {&surface, {offset0, offset1, offset2, offset3}, value});
}

void accessBlock2d(const BlockSite &site, char *base, int64_t widthBytes, int64_t height,
                   int64_t pitchBytes, int64_t x, int64_t y, char *value) {
  struct Instruction {
    Operands operands;
    char *base;
    int64_t widthBytes, height, pitchBytes;
  };
  meet(site, Quorum::Whole,
       Instruction{{nullptr, {0, 0, y, x}, value}, base, widthBytes, height, pitchBytes},
       [](const Site &site, Meeting meeting) {
         auto &first = meeting.of<Instruction>(0);
         const int64_t bytes = static_cast<const BlockSite &>(site).elementBytes;
         const Surface surface{first.base,
                               {1, 1, first.height, first.widthBytes / bytes},
                               {0, 0, first.pitchBytes, bytes},
                               {}};
         first.operands.surface = &surface;
         accessPerLane(site, meeting);
       });
}

} // namespace tilescope::simulator
