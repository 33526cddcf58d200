// Which engine serves an input.
#pragma once

#include "core/model/Trace.h"
#include "core/session/OpenOptions.h"

namespace tilescope {

/// Takes a file from engine to engine until one can run it. Where none can, it comes back to the
/// one that got furthest, whose complaint is most likely the real one.
class EngineSearch {
public:
  /// With `wanted`, there is no other to try.
  explicit EngineSearch(std::optional<uint32_t> wanted);

  uint32_t current() const { return engine; }
  /// Whether the outcome on the current engine stands, whatever it is.
  bool isFinal() const { return settled; }
  bool hasTriedOthers() const { return reaches.size() > 1; }

  /// How far an engine got: the line that it rejects, or one of these.
  static constexpr uint64_t loadedInput = 1ULL << 32, foundOtherPipeline = loadedInput + 1;
  /// Records that the current engine fell short, and returns whether to run again on `current()`.
  bool moveOn(uint64_t reach);

  /// Why the current engine is not the first, or empty.
  std::string note() const;

private:
  std::vector<uint32_t> engines;
  /// For each engine that has been tried.
  std::vector<uint64_t> reaches;
  uint32_t engine;
  bool settled;
};

/// Sets `trace.mlir` for steps that were made elsewhere. A saved run goes back to its own engine,
/// and without that it cannot be replayed. A log goes to the engine that loads the most of a sample
/// of its steps. It blocks until that is known, or `cancel` becomes readable.
void chooseEngine(Trace &trace, const OpenOptions &options, int cancel);

} // namespace tilescope
