#pragma once

#include "core/model/SourceLinks.h"
#include "core/model/StepRef.h"

namespace tilescope {

/// A step in the terms of the user's file.
struct NamesRequest {
  static constexpr const char *name = "names";
  struct Answer {
    /// Line for line the step's printed IR, with the file's names for values and aliases.
    std::string text;
    /// Those that `text` uses and does not define.
    std::vector<Alias> aliases;
    SourceLinks links;
    TILESCOPE_FIELDS(text, aliases, links)
  };

  StepRef step;
  bool locations = false;
  bool generic = false;
  TILESCOPE_FIELDS(step, locations, generic)
};

} // namespace tilescope
