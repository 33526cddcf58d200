#pragma once

#include "core/model/Program.h"

namespace tilescope {

/// How a worker runs the user's tool again, to watch its passes.
struct WatchedTool {
  /// The tool and its flags but for those that choose passes. Under a probe it starts with `env`,
  /// and settings may be put after that word.
  std::vector<std::string> command, passFlags;
  std::string input;
  /// Whether a probe is in it. Otherwise it has only the flags of every MLIR tool.
  bool probed = false;
  /// How long it may be silent; 0 is no limit.
  double timeoutSeconds = 0;
  TILESCOPE_FIELDS(command, passFlags, input, probed, timeoutSeconds)
};

/// The key of `Trace::kept` that holds an encoded `WatchedTool`. It names a program to run, so no
/// trace file ever holds it.
inline constexpr const char *ownToolKey = "tool";

/// The setting under which a probe writes to the descriptor `probeDescriptor`.
inline constexpr const char *probeSetting = "TILESCOPE_PROBE=/dev/fd/3";
constexpr int probeDescriptor = 3;

/// What a worker can ask for beside the text of steps that were made elsewhere.
enum class Attachment : uint8_t { Events, WatchedTool };

/// The number under which it asks for that.
inline uint32_t numberOf(Attachment attachment, const Program &program) {
  return program.passes.size() + 1 + static_cast<uint32_t>(attachment);
}

/// All that the user's tool shows of its passes, as a stream of events for a trace to keep.
struct EventsRequest {
  static constexpr const char *name = "events";
  using Answer = std::string;
};

} // namespace tilescope
