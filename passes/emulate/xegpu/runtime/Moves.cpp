// Data movement other than blocks: gathers, scatters, shared local memory, shuffles and copies.
#include "passes/emulate/xegpu/runtime/ElementSize.h"
#include "passes/emulate/xegpu/runtime/Scheduler.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <cstring>

namespace tilescope::simulator {
namespace {

/// Lanes run in lockstep on the hardware, so a store waits until the others have done the loads
/// that precede it, and then happens for all of them at once.
void inLockstep(const Site &site, bool isStore, llvm::function_ref<void()> access) {
  if (!isStore)
    return access();
  meet(site, Quorum::Convergent, access, [](const Site &, Meeting meeting) {
    for (LaneMask rest = meeting.lanes; rest; rest &= rest - 1)
      meeting.of<llvm::function_ref<void()>>(llvm::countr_zero(rest))();
  });
}

template <class AnySite>
void moveRun(const AnySite &site, char *memory, char *value, int64_t count,
             llvm::function_ref<std::string(int64_t)> nameOf) {
  if (site.isStore)
    writeWatched(site, memory, value, count, site.elementBytes, nameOf);
  else
    std::memcpy(value, memory, count * site.elementBytes);
}

/// Stands in for an access that would leave its memory.
template <class AnySite>
void refuseRun(const AnySite &site, char *value, int64_t count,
               llvm::function_ref<std::string()> what) {
  reportOnce(site, [&] {
    return llvm::formatv("the {0} of {1} is out of bounds", site.isStore ? "store" : "load",
                         what());
  });
  if (!site.isStore)
    std::memset(value, 0xFF, count * site.elementBytes);
}

std::string someElement(int64_t) { return "one element"; }

using Index = std::array<int64_t, maxBlockRank>;

/// Where an element of the matrix lies, or -1 if it has no such element.
int64_t placeOf(const MatrixSite &site, const Index &index) {
  int64_t place = 0;
  for (int d = 0; d < maxBlockRank; ++d) {
    if (index[d] < 0 || index[d] >= site.sizes[d])
      return -1;
    place += index[d] < site.block[d] ? index[d] * site.innerStride[d]
                                      : index[d] / site.block[d] * site.outerStride[d] +
                                            index[d] % site.block[d] * site.innerStride[d];
  }
  return place;
}

template <class T>
void copyDimension(const CopySite &site, int64_t d, T *to, const T *from) {
  const int64_t size = site.shape[d], toStride = site.toStride[d], fromStride = site.fromStride[d];
  if (d + 1 < site.rank)
    for (int64_t i = 0; i < size; ++i)
      copyDimension(site, d + 1, to + i * toStride, from + i * fromStride);
  else if (toStride == 1 && fromStride == 1)
    std::memcpy(to, from, size * sizeof(T));
  else if (toStride == 1 && fromStride == 0)
    std::fill_n(to, size, *from);
  else
    for (int64_t i = 0; i < size; ++i)
      to[i * toStride] = from[i * fromStride];
}

struct Exchange {
  const char *value;
  char *result;
  int64_t bytes, fromLane;
  LaneMask *lanes = nullptr;
};

void receive(Meeting meeting, int64_t fromLane, char *result, int64_t bytes) {
  if (meeting.has(fromLane))
    std::memcpy(result, meeting.of<Exchange>(fromLane).value, bytes);
  else
    std::memset(result, 0xFF, bytes);
}

} // namespace

void accessScattered(const AccessSite &site, char *base, int64_t limitBytes, const int64_t *offsets,
                     int64_t scale, const uint8_t *mask, char *value) {
  inLockstep(site, site.isStore, [&] {
    const int64_t runBytes = site.chunk * site.elementBytes;
    reportAccess({}, site.isStore);
    for (int64_t i = 0; i < site.count; ++i) {
      const int64_t start = offsets[i] * scale;
      char *held = value + i * runBytes;
      auto nameOf = [&](int64_t j) {
        return base ? "element " + std::to_string(offsets[i] + j) : someElement(j);
      };
      if (!mask[i]) {
        if (!site.isStore)
          std::memset(held, 0, runBytes);
      } else if (limitBytes >= 0 && (start < 0 || start + runBytes > limitBytes)) {
        refuseRun(site, held, site.chunk, [&] { return nameOf(start < 0 ? 0 : site.chunk - 1); });
      } else {
        char *memory = reinterpret_cast<char *>(reinterpret_cast<uintptr_t>(base) + start);
        reportAccess({memory, runBytes}, site.isStore);
        moveRun(site, memory, held, site.chunk, nameOf);
      }
    }
  });
}

void store(const AccessSite &site, char *address, char *value) {
  inLockstep(site, true, [&] { moveRun(site, address, value, site.chunk, someElement); });
}

void accessInterleaved(const AccessSite &site, char *address, char *value) {
  const int64_t lane = query(Query::LaneId, 0), bytes = site.elementBytes;
  if (lane == 0)
    reportAccess({address, site.count * xeLanes * bytes}, site.isStore);
  inLockstep(site, site.isStore, [&] {
    for (int64_t i = 0; i < site.count; ++i)
      moveRun(site, address + (lane + i * xeLanes) * bytes, value + i * bytes, 1, someElement);
  });
}

void accessMatrix(const MatrixSite &site, char *const &base, char *value, int64_t offset0,
                  int64_t offset1, int64_t offset2, int64_t offset3) {
  const Index origin{offset0, offset1, offset2, offset3};
  const bool interleaved = site.isBlockIo && runsPerLane();
  const int64_t lane = query(Query::LaneId, 0), start = placeOf(site, origin);
  const int64_t count = site.shape[0] * site.shape[1] * site.shape[2] * site.shape[3];
  const int64_t total = site.sizes[0] * site.sizes[1] * site.sizes[2] * site.sizes[3];
  inLockstep(site, site.isStore, [&] {
    Index index = origin;
    auto name = [&] {
      return llvm::formatv("element [{0}, {1}] in shared local memory", index[2], index[3]).str();
    };
    for (int64_t i = 0; i < count; ++i) {
      const int64_t place = interleaved  ? start + lane + i * xeLanes
                            : site.isRun ? start + i
                                         : placeOf(site, index);
      char *held = value + i * site.elementBytes;
      if (start < 0 || place < 0 || place >= total)
        refuseRun(site, held, 1, name);
      else
        moveRun(site, base + place * site.elementBytes, held, 1, [&](int64_t) { return name(); });
      for (int d = maxBlockRank - 1; d >= 0 && ++index[d] == origin[d] + site.shape[d]; --d)
        index[d] = origin[d];
    }
  });
}

void copyStrided(const CopySite &site, char *to, const char *from) {
  withElementSize(site.elementBytes, [&]<class T>(T) {
    copyDimension(site, 0, reinterpret_cast<T *>(to), reinterpret_cast<const T *>(from));
  });
}

void shuffle(const Site &site, const char *value, char *result, int64_t bytes, int64_t fromLane) {
  meet(site, Quorum::Available, Exchange{value, result, bytes, fromLane},
       [](const Site &, Meeting meeting) {
         for (LaneMask rest = meeting.lanes; rest; rest &= rest - 1) {
           const auto &lane = meeting.of<Exchange>(llvm::countr_zero(rest));
           receive(meeting, lane.fromLane, lane.result, lane.bytes);
         }
       });
}

int64_t allGather(const Site &site, const char *value, char *result, int64_t bytes) {
  LaneMask lanes = 0;
  meet(site, Quorum::Available, Exchange{value, result, bytes, 0, &lanes},
       [](const Site &, Meeting meeting) {
         for (LaneMask rest = meeting.lanes; rest; rest &= rest - 1) {
           auto &lane = meeting.of<Exchange>(llvm::countr_zero(rest));
           *lane.lanes = meeting.lanes;
           for (int64_t from = 0, end = query(Query::SubgroupSize, 0); from < end; ++from)
             receive(meeting, from, lane.result + from * lane.bytes, lane.bytes);
         }
       });
  return lanes;
}

} // namespace tilescope::simulator
