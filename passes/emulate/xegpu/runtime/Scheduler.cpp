#include "passes/emulate/xegpu/runtime/Scheduler.h"

#include "passes/emulate/Emulator.h"
#include "passes/emulate/xegpu/runtime/Fiber.h"
#include "passes/emulate/xegpu/runtime/WriteLog.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <array>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace tilescope::simulator {
namespace {

using Triple = std::array<int64_t, 3>;
constexpr int64_t maxThreads = 1024;

Triple split(int64_t linear, const Triple &sizes) {
  return {linear % sizes[0], linear / sizes[0] % sizes[1], linear / sizes[0] / sizes[1]};
}

/// Address space that takes memory only where it is touched.
class Mapping {
public:
  Mapping() = default;
  Mapping(const Mapping &) = delete;
  ~Mapping() { munmap(start, bytes); }
  void reserve(size_t newBytes, int flags = 0, uintptr_t hint = 0) {
    munmap(start, bytes);
    bytes = newBytes;
    start = static_cast<char *>(mmap(reinterpret_cast<void *>(hint), bytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0));
    if (start == MAP_FAILED)
      stopExecution(
          llvm::formatv("the simulator cannot reserve {0} MB of memory", bytes >> 20).str());
  }
  bool holds(const char *address) const { return address >= start && address < start + bytes; }

  char *start = nullptr;
  size_t bytes = 0;
};

struct Subgroup {
  /// Masks of lanes. One that is alive is ready, parked at an op, or held at a barrier.
  LaneMask alive = 1, ready = 0, parked = 0;
  std::array<const Site *, maxLanes> sites{};
  std::array<OperandSlot, maxLanes> operands;
  std::array<Action, maxLanes> actions{};
  std::array<Quorum, maxLanes> quorums{};
  std::array<Fiber, maxLanes> fibers;
  /// For each named barrier, how many times it must have opened before a wait ends.
  std::map<int64_t, int64_t> namedTickets;
  std::optional<int64_t> awaitedName;

  LaneMask parkedWith(int lane) const {
    LaneMask mask = 0;
    // Sixteen at a time unroll well, and most subgroups have no more.
    for (int first = 0; first < maxLanes && parked >> first; first += 16)
#pragma GCC unroll 16
      for (int other = 0; other < 16; ++other)
        mask |= LaneMask(sites[first + other] == sites[lane]) << other << first;
    return mask & parked;
  }
};

struct NamedBarrier {
  int64_t arrived = 0, opened = 0;
};

/// The launch that is running. Outside one, XeGPU ops in a host function see a lone subgroup.
struct Launch {
  Level level = Level::Subgroup;
  void (*body)(void *) = nullptr;
  void *arguments = nullptr;
  Triple grid{1, 1, 1}, block{xeLanes, 1, 1};
  int64_t lanes = xeLanes, workgroup = 0, dynamicSharedBytes = 0;
  std::vector<Subgroup> subgroups{1};
  std::map<int64_t, NamedBarrier> namedBarriers;
  Subgroup *subgroup = subgroups.data();
  int lane = 0;
  Fiber host;

  WriteLog writes;
  /// The first writer of each workgroup so far, and of the stretch since the last barrier.
  std::vector<uint32_t> firstWriters{1};
  uint32_t firstWriterSinceBarrier = 1;

  int64_t threads() const { return block[0] * block[1] * block[2]; }
  int64_t subgroupId() const { return subgroup - subgroups.data(); }
  void beginStretch() { firstWriterSinceBarrier += subgroups.size(); }
};

Launch state;
Mapping stacks, shared;

char *sharedBase() {
  // XeVM keeps addresses of shared local memory in 32 bits.
  constexpr uintptr_t lowAddress = 1 << 30;
  if (!shared.start)
    shared.reserve(3 * sharedLimitBytes, 0, lowAddress);
  if (reinterpret_cast<uintptr_t>(shared.start + shared.bytes) > INT32_MAX)
    stopExecution("the simulator found no room below 2 GB for shared local memory");
  return shared.start;
}

/// Carries out the earliest op for which enough lanes have come, and lets them go on.
void releaseParkedLanes(Subgroup &subgroup) {
  int chosen = llvm::countr_zero(subgroup.parked);
  LaneMask lanes = subgroup.parkedWith(chosen);
  if (lanes != subgroup.parked) {
    auto rank = [&](int lane) {
      const bool lacksLanes = subgroup.parkedWith(lane) != subgroup.alive;
      return std::pair(lacksLanes ? subgroup.quorums[lane] : Quorum::Convergent,
                       subgroup.sites[lane]->order);
    };
    for (int lane = chosen; lane < state.lanes; ++lane)
      if ((subgroup.parked >> lane & 1) && rank(lane) < rank(chosen))
        chosen = lane;
    lanes = subgroup.parkedWith(chosen);
  }
  const Site &site = *subgroup.sites[chosen];
  if (subgroup.quorums[chosen] == Quorum::Whole && llvm::popcount(lanes) != xeLanes)
    stopExecution(
        llvm::formatv("only {0} of the 16 lanes of subgroup {1} reach an op that needs all",
                      llvm::popcount(lanes), state.subgroupId())
            .str(),
        site.line);
  subgroup.actions[chosen](site, {lanes, subgroup.operands.data()});
  subgroup.parked &= ~lanes;
  subgroup.ready = lanes;
}

/// Called when nobody can run and no named barrier is awaited. False if all have finished.
bool openBarrier() {
  const Site *first = nullptr;
  int64_t waiting = 0, elsewhere = 0;
  for (Subgroup &subgroup : state.subgroups) {
    subgroup.ready = subgroup.alive;
    for (LaneMask rest = subgroup.alive; rest; rest &= rest - 1) {
      const Site *site = subgroup.sites[llvm::countr_zero(rest)];
      first = first ? first : site;
      ++(site == first ? waiting : elsewhere);
    }
  }
  const bool perLane = runsPerLane();
  const int64_t all = perLane ? state.threads() : int64_t(state.subgroups.size());
  if (first && waiting != all)
    reportOnce(*first, [&] {
      return llvm::formatv("only {0} of {1} {2} reach this barrier; the others {3}", waiting, all,
                           perLane ? "threads" : "subgroups",
                           elsewhere ? "wait at another" : "have returned");
    });
  state.beginStretch();
  return first != nullptr;
}

/// The next subgroup that has a lane to run, or null at the end of the workgroup.
Subgroup *nextSubgroup() {
  const Subgroup *stuck = nullptr;
  for (size_t i = 0, count = state.subgroups.size(); i < count; ++i) {
    Subgroup &subgroup = state.subgroups[(state.subgroupId() + i) % count];
    if (auto name = subgroup.awaitedName) {
      if (state.namedBarriers[*name].opened < subgroup.namedTickets[*name]) {
        stuck = &subgroup;
        continue;
      }
      subgroup.awaitedName.reset();
      subgroup.ready = subgroup.alive;
    }
    if (subgroup.ready)
      return &subgroup;
  }
  if (stuck)
    stopExecution(
        llvm::formatv("not all subgroups reach named barrier {0}, so subgroup {1} waits forever",
                      *stuck->awaitedName, stuck - state.subgroups.data())
            .str(),
        stuck->sites[llvm::countr_zero(stuck->alive)]->line);
  return openBarrier() ? state.subgroups.data() : nullptr;
}

/// Moves on to a subgroup that has a ready lane. False at the end of the workgroup.
[[gnu::noinline]] bool findReadyLane() {
  while (!state.subgroup->ready) {
    if (state.subgroup->parked)
      releaseParkedLanes(*state.subgroup);
    else if (Subgroup *next = nextSubgroup())
      state.subgroup = next;
    else
      return false;
  }
  return true;
}

void reportSwitch() {
  if (runWatcher)
    runWatcher->switchedTo(state.workgroup, state.subgroupId(), state.lane);
}

/// Gives the turn away. It returns when the calling lane has been made ready and its turn comes.
[[gnu::always_inline]] inline void yield() {
  Fiber &self = state.subgroup->fibers[state.lane];
  if (!state.subgroup->ready && !findReadyLane())
    return self.switchTo(state.host);
  Subgroup &subgroup = *state.subgroup;
  state.lane = llvm::countr_zero(subgroup.ready);
  subgroup.ready &= subgroup.ready - 1;
  reportSwitch();
  self.switchTo(subgroup.fibers[state.lane]);
}

void runThread() {
  state.body(state.arguments);
  state.subgroup->alive &= ~maskOf(state.lane);
  yield();
}

/// Makes room for `count` stacks, each above a page that traps an overflow. Returns their size.
size_t reserveStacks(int64_t count, int64_t frameBytes) {
  static size_t stackBytes = 0;
  const size_t page = sysconf(_SC_PAGESIZE), spare = count == 1 ? 64 << 20 : 1 << 20;
  const size_t needed = llvm::alignTo(2 * frameBytes + spare, page);
  if (needed > stackBytes || count * stackBytes > stacks.bytes) {
    stackBytes = needed;
    stacks.reserve(count * stackBytes);
    for (int64_t i = 0; i < count; ++i)
      mprotect(stacks.start + i * stackBytes, page, PROT_NONE);
  }
  return stackBytes;
}

void runWorkgroup(const KernelSite &kernel, int64_t fibers, size_t stackBytes) {
  // Reading what nobody has written gives NaN or -1, not the last workgroup's plausible values.
  if (kernel.sharedBytes || state.dynamicSharedBytes) {
    std::memset(sharedBase(), 0xFF, kernel.sharedBytes);
    std::memset(sharedBase() + sharedLimitBytes, 0xFF, state.dynamicSharedBytes);
  }
  const int64_t lanes = runsPerLane() ? state.lanes : 1;
  for (int64_t i = 0; i < fibers; ++i) {
    Subgroup &subgroup = state.subgroups[i / lanes];
    subgroup.ready = subgroup.alive = (LaneMask(2) << i % lanes) - 1;
    subgroup.namedTickets.clear();
    // Frames at equal offsets in their pages would all fall into the same cache sets.
    const size_t stagger = i % 64 * 320;
    subgroup.fibers[i % lanes].start(stacks.start + i * stackBytes, stackBytes - stagger,
                                     runThread);
  }
  state.namedBarriers.clear();
  state.subgroup = state.subgroups.data();
  state.lane = 0;
  state.subgroup->ready &= ~maskOf(0);
  reportSwitch();
  state.host.switchTo(state.subgroup->fibers[0]);
}

std::string describeWriter(uint32_t writer) {
  const int64_t workgroup =
      llvm::upper_bound(state.firstWriters, writer) - state.firstWriters.begin() - 1;
  const Triple id = split(workgroup, state.grid);
  std::string name = llvm::formatv("workgroup ({0}, {1}, {2})", id[0], id[1], id[2]);
  if (state.level == Level::Workgroup)
    return name;
  const std::string subgroup = "subgroup " + std::to_string((writer - 1) % state.subgroups.size());
  return state.grid == Triple{1, 1, 1} ? subgroup : subgroup + " of " + name;
}

} // namespace

void launch(const KernelSite &kernel, void (*body)(void *), void *arguments, int64_t gridX,
            int64_t gridY, int64_t gridZ, int64_t blockX, int64_t blockY, int64_t blockZ,
            int64_t dynamicSharedBytes) {
  if (std::min({blockX, blockY, blockZ}) < 1 || double(blockX) * blockY * blockZ > maxThreads)
    stopExecution(llvm::formatv("a workgroup has 1 to {0} threads, not {1} x {2} x {3}", maxThreads,
                                blockX, blockY, blockZ)
                      .str(),
                  kernel.line);
  if (dynamicSharedBytes < 0 || std::max(kernel.sharedBytes, dynamicSharedBytes) > sharedLimitBytes)
    stopExecution("the kernel asks for more than 8 MB of shared local memory", kernel.line);
  if (std::min({gridX, gridY, gridZ}) < 1)
    return;

  static std::mutex device;
  const std::lock_guard lock(device);
  state = {kernel.level, body, arguments, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}};
  state.lanes = kernel.lanes;
  state.dynamicSharedBytes = dynamicSharedBytes;
  state.subgroups.resize(kernel.level == Level::Workgroup ? 1 : query(Query::SubgroupCount, 0));
  const int64_t fibers = runsPerLane() ? state.threads() : int64_t(state.subgroups.size());
  const size_t stackBytes = reserveStacks(fibers, kernel.frameBytes);
  for (; state.workgroup < gridX * gridY * gridZ; ++state.workgroup) {
    runWorkgroup(kernel, fibers, stackBytes);
    state.firstWriters.push_back(state.firstWriterSinceBarrier);
  }
  state = {};
  if (runWatcher)
    runWatcher->leftDevice();
}

int64_t query(Query what, int64_t dimension) {
  auto threadId = [&] {
    return split(state.subgroupId() * state.lanes + state.lane, state.block)[dimension];
  };
  switch (what) {
  case Query::ThreadId:
    return threadId();
  case Query::BlockId:
    return split(state.workgroup, state.grid)[dimension];
  case Query::BlockDim:
    return state.block[dimension];
  case Query::GridDim:
    return state.grid[dimension];
  case Query::GlobalId:
    return query(Query::BlockId, dimension) * state.block[dimension] + threadId();
  case Query::LaneId:
    return state.lane;
  case Query::SubgroupId:
    return state.subgroupId();
  case Query::SubgroupCount:
    return llvm::divideCeilSigned(state.threads(), state.lanes);
  case Query::SubgroupSize:
    return state.lanes;
  case Query::SharedBase:
    return reinterpret_cast<intptr_t>(sharedBase());
  case Query::DynamicSharedBytes:
    return state.dynamicSharedBytes;
  }
  llvm_unreachable("every query is answered above");
}

bool runsPerLane() { return state.level == Level::Lane; }

OperandSlot &ownOperandSlot() { return state.subgroup->operands[state.lane]; }

void meet(const Site &site, Quorum quorum, Action action) {
  Subgroup &subgroup = *state.subgroup;
  if (quorum != Quorum::Whole && !runsPerLane())
    return action(site, {1, subgroup.operands.data()});
  subgroup.sites[state.lane] = &site;
  subgroup.actions[state.lane] = action;
  subgroup.quorums[state.lane] = quorum;
  subgroup.parked |= maskOf(state.lane);
  yield();
}

void barrier(const Site &site) {
  state.subgroup->sites[state.lane] = &site;
  if (state.body)
    yield();
}

void arriveAtNamedBarrier(const Site &site, const int64_t *named) {
  meet(site, Quorum::Available, named, [](const Site &, Meeting meeting) {
    const int64_t *named = meeting.of<const int64_t *>(llvm::countr_zero(meeting.lanes));
    NamedBarrier &barrier = state.namedBarriers[named[0]];
    state.subgroup->namedTickets[named[0]] = barrier.opened + 1;
    if (++barrier.arrived >= named[1]) {
      barrier = {0, barrier.opened + 1};
      state.beginStretch();
    }
  });
}

void waitAtNamedBarrier(const Site &site, const int64_t *named) {
  // The subgroup is held only once its last lane has come, so that no lane is left behind.
  if (!state.subgroup->ready)
    state.subgroup->awaitedName = named[0];
  barrier(site);
}

void reportAccess(const MemoryRows &memory, bool isStore) {
  if (runWatcher)
    runWatcher->touched(
        shared.holds(static_cast<const char *>(memory.start)) ? MemoryRows{} : memory, isStore);
}

void reportOnce(const Site &site, llvm::function_ref<std::string()> message) {
  // Blocking makes many sites of one line.
  static llvm::DenseSet<const Site *> sites;
  static llvm::DenseSet<int64_t> lines;
  if (sites.insert(&site).second && (!site.line || lines.insert(site.line).second))
    reportHazard(message(), site.line);
}

void writeWatched(const Site &site, char *to, const char *from, int64_t count, int64_t elementBytes,
                  llvm::function_ref<std::string(int64_t)> nameOf) {
  if (state.body && !stacks.holds(to)) {
    // Each workgroup has shared local memory of its own, though ours lie at one address.
    const WriteLog::Writer writer{uint32_t(state.firstWriterSinceBarrier + state.subgroupId()),
                                  shared.holds(to) ? 0 : state.firstWriters.back(),
                                  state.firstWriterSinceBarrier};
    if (auto race = state.writes.note(writer, to, from, count, elementBytes))
      reportOnce(site, [&] {
        return llvm::formatv("{0} and {1} write different values to {2}",
                             describeWriter(race->otherWriter), describeWriter(writer.id),
                             nameOf(race->element));
      });
  }
  std::memcpy(to, from, count * elementBytes);
}

} // namespace tilescope::simulator
