#pragma once

#include "core/engine/Client.h"
#include "core/protocol/requests/EventsRequest.h"
#include "core/text/logs/DumpScanner.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// Runs the user's tool again, in each of the ways that show something of its passes.
class ToolWatcher {
public:
  ToolWatcher(WatchedTool tool, Client &client) : tool(std::move(tool)), client(client) {}

  bool probed() const { return tool.probed; }

  /// The stream of events of one run. A probe adds the IR at rewrites up to `irMegabytes`.
  llvm::Expected<std::string> events(unsigned irMegabytes = 0) const;
  /// The probe's event with the IR around the try of that number, or nothing where printing
  /// crashed.
  llvm::Expected<std::string> eventAt(uint64_t number, bool generic) const;

  struct HeldBack {
    std::string ir;
    bool failed = false;
  };
  /// What a pass leaves when no pattern runs after the first `count`. It is the dump that comes
  /// after `earlier` others from passes, not counting those that a pass runs within itself.
  llvm::Expected<HeldBack> afterAttempts(uint64_t count, size_t earlier) const;

private:
  struct Output {
    /// Its standard error, and what it wrote to `probeDescriptor`.
    std::string messages, events;
  };
  using Words = std::vector<std::string>;
  llvm::Expected<Output> run(const Words &settings, const Words &flags) const;
  Words withPasses(const Words &flags) const;

  WatchedTool tool;
  Client &client;
};

} // namespace tilescope
