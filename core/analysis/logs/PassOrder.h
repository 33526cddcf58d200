#pragma once

#include "core/analysis/logs/ModuleText.h"

namespace tilescope {

/// The dumps that one pass of the pipeline printed: one of the whole module, or one for each of the
/// ops that it was nested over.
struct PassDumps {
  bool nested = false;
  std::vector<std::pair<Unit, const Dump *>> dumps;

  const DumpHeader &header() const { return dumps.front().second->header; }
};

/// Puts the `Before` or else the `After` dumps of a log into the order of the pipeline. A log has
/// all nested passes on one function, then all on the next, or on several threads any mix of that.
std::vector<PassDumps> orderByPass(const DumpLog &log, bool before);

} // namespace tilescope
