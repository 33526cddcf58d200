#pragma once

#include "core/model/Diagnostic.h"

namespace tilescope {

enum class Tone : uint8_t { Neutral, Accent, Good, Warning, Bad };

inline Tone toneOf(Severity severity) {
  if (severity == Severity::Error)
    return Tone::Bad;
  return severity == Severity::Warning ? Tone::Warning : Tone::Neutral;
}

/// A word on a step, such as its verdict.
struct Mark {
  std::string label;
  Tone tone = Tone::Neutral;
  std::string explanation;
};

} // namespace tilescope
