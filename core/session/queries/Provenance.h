// What a result was computed on. A result that is saved keeps this, so that it is never taken for
// one of other IR, other data or another machine.
#pragma once

#include "core/session/queries/RunSettings.h"

namespace tilescope {

/// Sixteen hexadecimal digits that stand for `bytes`.
std::string digestOf(llvm::StringRef bytes);
/// Of the IR of a step; empty where the trace has none.
std::string digestOfStep(const Trace &trace, uint32_t step);

struct Provenance {
  /// Digests: of the input with what it is held to, and of the data with the tolerance.
  std::string input, data;
  /// In words: the host with the target, and Tilescope's version.
  std::string machine, build;
  /// A digest of the host's features, since CPUs of one name may differ in them.
  std::string features;

  bool operator==(const Provenance &) const = default;
  TILESCOPE_FIELDS(input, data, machine, build, features)
};

/// It reads the files that `settings` name, so take it once, when the work starts. Keep
/// `digestOfStep` with the result of each step as well.
Provenance provenanceOf(const Run &run, const RunSettings &settings);

/// Completes "It was made ...": `on other data and by another version, ...`. Empty where nothing
/// differs.
std::string describeDifference(const Provenance &saved, const Provenance &now);

/// Whether an argument's data, as `ExecutionSettings::inputs` has it, is a `.npy` file of any name.
bool namesFile(llvm::StringRef input);

} // namespace tilescope
