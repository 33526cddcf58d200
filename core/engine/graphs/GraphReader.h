#pragma once

#include "core/base/Registered.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/Replay.h"
#include "core/protocol/requests/GraphRequest.h"

namespace tilescope {

/// `static Registered<GraphReader> reader({"propagation", 1, hasLayouts, readPropagation});` gives
/// the Graph pane and `graph --kind` another kind of graph.
struct GraphReader {
  std::string kind;
  /// Of the kinds that apply, the one with the highest rank is shown first. Def-use has 0.
  int rank = 0;
  bool (*applies)(mlir::ModuleOp module) = nullptr;
  llvm::Expected<Graph> (*read)(const PrintedModule &printed, const GraphRequest &request,
                                Replay &replay) = nullptr;
};

llvm::Expected<GraphAnswer> readGraph(Replay &replay, const GraphRequest &request);

} // namespace tilescope
