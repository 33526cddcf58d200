#pragma once

#include "core/engine/traffic/AddressSpace.h"
#include "core/engine/traffic/Camera.h"
#include "core/engine/traffic/Roles.h"
#include "passes/emulate/RunWatcher.h"

namespace tilescope::traffic {

/// Takes the accesses of a running step through the caches. When the step has run, it reports a
/// `StepTraffic`, or with a `film` its frames as soon as it has them.
class Recorder final : public RunWatcher {
public:
  Recorder(Plan plan, llvm::ArrayRef<CacheLevel> caches, Operands operands,
           const FilmRequest *film);

  /// Starts another op's accesses. Within one op, neighbours in a line make one access.
  void enter(size_t site);
  void access(uint64_t address, int64_t bytes);
  void turn(uint32_t loop, int64_t value);

  struct Swept {
    uint64_t address;
    int64_t strideBytes, bytes;
  };
  /// All turns of a loop whose sites start at `firstSite`.
  void sweep(uint32_t loop, int64_t from, int64_t to, int64_t step, size_t firstSite,
             llvm::ArrayRef<Swept> accesses);
  void enterKernel(uint32_t workgroupLoop);
  AddressSpace &memory() { return space; }

private:
  void placed(const Argument &argument) override;
  void finished() override;
  void touched(const MemoryRows &rows, bool isStore) override;
  void movedTiles(const TileWork &work, bool isStore) override;
  void multipliedTiles(const TileWork &work) override;
  void switchedTo(int64_t workgroup, int64_t subgroup, int64_t lane) override;
  void leftDevice() override;

  struct SiteState {
    /// The one that it last accessed.
    Block *block;
    int64_t accesses = 0;
    bool ran = false, wasSeen = false;
    llvm::SmallVector<uint32_t, 2> buffers;
  };
  Block &blockOf(SiteState &site, uint64_t address);
  bool sweepAtOnce(size_t firstSite, llvm::ArrayRef<Swept> accesses, int64_t turns);
  void countTurns(uint32_t loop, int64_t turns, int64_t first, int64_t last);
  void beginTurn(uint32_t loop, int64_t value);
  StepTraffic summarize();

  Plan plan;
  Operands operands;
  StepTraffic traffic;
  CacheModel model;
  AddressSpace space;
  std::optional<Camera> camera;

  Block noBlock;
  std::vector<SiteState> sites;
  size_t current = 0;
  /// The line of the model that the current op last accessed.
  std::optional<uint64_t> lastLine;
  std::vector<NestFrame::LoopState> loops;

  struct DeviceThread {
    int64_t workgroup = 0, subgroup = 0, lane = 0;
  } thread;
  std::optional<uint32_t> kernelLoop;
};

} // namespace tilescope::traffic
