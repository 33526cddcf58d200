#pragma once

#include "core/engine/Replay.h"

#include "llvm/ADT/StringSet.h"

namespace tilescope {

/// All that a worker keeps from one request to the next.
///
/// A feature is a plain function of a `Replay` and a request. It returns its answer, or hands each
/// of several to a `Progress`. The few that need no input, or load their own, take the engine.
class Engine {
public:
  explicit Engine(Client &client);

  /// `program`, loaded and ready to be stepped. IR from an earlier call must be gone by then.
  llvm::Expected<Replay &> replay();
  /// Replaces `loaded`, which is null after an error. `sink` sees the diagnostics of parsing.
  llvm::Error load(const Program &next, const DiagnosticCollector::Sink &sink = {});
  /// A context that knows the dialects of `program`. Plugins are loaded once, and for good.
  llvm::Expected<std::unique_ptr<mlir::MLIRContext>> makeContext();

  Client &client;
  /// What the next request is about.
  Program program;
  mlir::DialectRegistry registry;
  std::unique_ptr<Replay> loaded;

private:
  llvm::Error loadPlugins();

  llvm::StringSet<> dialectsLoaded, passesLoaded;
};

} // namespace tilescope
