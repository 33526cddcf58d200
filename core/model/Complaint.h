#pragma once

#include "core/model/Verdict.h"

#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tilescope {

enum class FindingKind : uint8_t {
  Crash,
  Hang,
  /// The pass fails with an error.
  Failure,
  /// The pass leaves IR that the verifier rejects.
  Invalid,
  Wrong,
  Conflict,
  Hazard,
  /// A warning or a remark of a pass that succeeds.
  Diagnostic,
  /// An op that is left at the end of a lowering.
  Unlowered
};

inline llvm::StringRef findingName(FindingKind kind) {
  return std::array{"crash",    "hang",   "failure",    "invalid",  "wrong",
                    "conflict", "hazard", "diagnostic", "unlowered"}[static_cast<size_t>(kind)];
}

struct Conflict;
/// What stays the same of a conflict while its shapes, names and lines change.
std::string sortOf(const Conflict &conflict);

/// A finding, as far as the reducer must be told of it. It sees the rest for itself.
struct Complaint {
  /// `Failure` also stands for `Invalid`.
  FindingKind kind = FindingKind::Crash;
  /// For a crash, 0 asks to run the whole pipeline again and again until one comes.
  uint32_t step = 0;
  /// Which of the step's findings of that kind: the message of an error, a hazard or a diagnostic,
  /// the `sortOf` a conflict, or the name of an op that is left.
  std::string which;
  /// The pattern or the transform op at fault, where it is known.
  std::string culprit;
  /// The lines of the user's file that are under suspicion.
  std::vector<uint32_t> lines;
  /// For wrong numbers: `Wrong` or `Edge`.
  VerdictKind gravity = VerdictKind::Wrong;
  bool operator==(const Complaint &) const = default;
  TILESCOPE_FIELDS(kind, step, which, culprit, lines, gravity)
};

} // namespace tilescope
