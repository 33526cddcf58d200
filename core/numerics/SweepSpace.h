// The numbers that a sweep can vary, and their names.
#pragma once

#include "core/model/Program.h"
#include "core/text/WrittenNumbers.h"

#include "llvm/Support/Error.h"

#include <optional>

namespace tilescope {

/// A list of numbers in a script or in the pipeline. An option that the pipeline leaves at its
/// default has no numbers.
struct Knob : NumberList {
  /// `22:tile_sizes`, `schedule.mlir:4:factor`, `affine-loop-tile:tile-size`.
  std::string name;
  /// The script that it is in, or empty for the pipeline.
  std::string file;

  std::vector<std::string> values() const;
};

/// A whole knob, or one of its numbers.
struct KnobPart {
  size_t knob = 0;
  std::optional<size_t> position;
};

struct SweepSpace {
  /// `input` has no bytes where the pipeline runs no script of its.
  SweepSpace(std::string pipeline, Source input = {}, std::vector<Source> libraries = {});

  /// `name` is a knob's, or enough of it to tell: `22`, `tile_sizes`. `.2` after it means the
  /// second number. For `PASS:OPTION` where the pipeline does not give that option, it adds a knob.
  llvm::Expected<KnobPart> find(llvm::StringRef name);
  /// The number that this one is kept equal to unless it is varied itself. A vector size or a
  /// padding multiple follows the last size before it at the same place, if the two are equal.
  std::optional<KnobPart> leaderOf(size_t knob, size_t position) const;
  /// Whether the pipeline is a preset that has `block-factors` and `tile-sizes`.
  bool isBlockedPreset() const;
  const Source &script(llvm::StringRef file) const;

  std::string pipeline;
  Source input;
  std::vector<Source> libraries;
  std::vector<Knob> knobs;

private:
  void add(NumberList list, std::string place, std::string file = {});
  llvm::Expected<size_t> findKnob(llvm::StringRef name);
};

} // namespace tilescope
