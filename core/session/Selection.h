#pragma once

#include "core/model/StepRef.h"

#include <optional>

namespace tilescope {

/// What the user is looking at. It drives every pane.
struct Selection {
  StepRef step;
  /// The step that the diff compares with; absent for the one before.
  std::optional<StepRef> against;
  /// The line of the selected op in the step's printed IR, or 0.
  uint32_t line = 0;
  /// An SSA name on that line, with its `%`, or empty.
  std::string value;
  /// An element of that value, or empty.
  std::vector<int64_t> element;
  /// Whether the op was followed here from another step by no more than a guess.
  bool guessed = false;

  /// The step that the selected one is compared with, if any.
  std::optional<StepRef> comparedStep() const {
    StepRef other = against.value_or(step.before());
    return other == step ? std::nullopt : std::optional(other);
  }
  bool operator==(const Selection &) const = default;
};

} // namespace tilescope
