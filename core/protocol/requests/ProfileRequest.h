#pragma once

#include "core/model/Profile.h"
#include "core/protocol/requests/ExecuteRequest.h"

namespace tilescope {

/// Times a step and samples it. One that does not run natively gets its machine code alone.
struct ProfileRequest {
  static constexpr const char *name = "profile";
  struct Answer {
    std::string entry;
    Profile profile;
    /// The input's arithmetic, and the billions of operations a second that the cores in use reach
    /// in registers. Each is 0 where unknown.
    double operations = 0, peakGflops = 0;
    /// The choices that were made for the user.
    std::vector<std::string> notes;
    /// It ran, but not natively.
    bool emulated = false;

    double gflops() const { return profile.seconds ? operations / *profile.seconds / 1e9 : 0; }
    TILESCOPE_FIELDS(entry, JSON_INLINE(profile), emulated, NO_JSON(operations, peakGflops, notes))
  };

  StepRef step;
  ExecutionSettings settings;
  TILESCOPE_FIELDS(step, settings)
};

/// A step's code for the program's target, with the op behind each line. It runs nothing, and only
/// declares large constants.
struct ListingRequest {
  static constexpr const char *name = "listing";
  using Answer = Listing;

  StepRef step;
  CodeForm form = CodeForm::Assembly;
  TILESCOPE_FIELDS(step, form)
};

/// The speed after one pass or transform op.
struct Rung {
  StepRef step;
  std::string name;
  /// Of a transform op, in the user's file, or 0.
  uint32_t line = 0;
  /// Absent where it has no speed.
  std::optional<double> seconds, gflops;
  /// What holds it back, or why it has no speed.
  std::string reason;
  /// The hot loop's operations for each byte that it loads.
  std::optional<double> intensity;
  /// As `Profile::isBaseline`.
  bool baseline = false;
  TILESCOPE_FIELDS(step, name, line, seconds, gflops, reason, intensity, baseline)
};

/// What the cores in use reach at best. Each figure is 0 where unknown.
struct Roofs {
  double peakGflops = 0;
  /// Billions of bytes a second that loads get from each place.
  double firstCache = 0, secondCache = 0, memory = 0;
  TILESCOPE_FIELDS(peakGflops, JSON_AS(firstCache, l1_gbps), JSON_AS(secondCache, l2_gbps),
                   JSON_AS(memory, memory_gbps))
};

/// Times the input, and each pass and each op of a transform script that changes the program.
struct LadderRequest {
  static constexpr const char *name = "ladder";
  /// The roofs come first.
  using Answer = std::variant<Roofs, Rung>;

  ExecutionSettings settings;
  /// A rung that fails it has no speed. It names the last step.
  CheckRequest check;
  TILESCOPE_FIELDS(settings, check)
};

} // namespace tilescope
