#pragma once

#include "core/text/logs/ModuleText.h"

#include "llvm/ADT/DenseMap.h"

namespace tilescope {

/// The dumps that one pass of the pipeline printed: one of the whole module, or one for each of the
/// ops that it was nested over.
struct PassDumps {
  bool nested = false;
  std::vector<std::pair<Unit, const Dump *>> dumps;

  const DumpHeader &header() const { return dumps.front().second->header; }
};

/// A dump from a pipeline that a pass ran within itself.
struct InnerDump {
  /// A dump of that pass.
  const Dump *outer = nullptr;
  /// Whether the log leaves open where that pass starts or ends.
  bool inferred = false;
};
using InnerDumps = llvm::DenseMap<const Dump *, InnerDump>;

struct PassOrder {
  std::vector<PassDumps> befores, afters;
  /// The dumps that are in neither.
  InnerDumps inner;
};

/// Puts the dumps of a log into the order of the pipeline. A log has all nested passes on one
/// function, then all on the next, or on several threads any mix of that.
PassOrder orderByPass(const DumpLog &log);

} // namespace tilescope
