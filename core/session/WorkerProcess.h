#pragma once

#include "core/base/Process.h"
#include "core/model/Outcome.h"
#include "core/protocol/Channel.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>

namespace tilescope {

/// One `tilescope-worker`, in a process group of its own that dies with this object.
class WorkerProcess {
public:
  static llvm::Expected<std::unique_ptr<WorkerProcess>> spawn(uint32_t mlir);

  struct Listener {
    /// Gets every packet but `Done`.
    llvm::function_ref<void(Packet)> packet;
    llvm::function_ref<void(llvm::StringRef)> standardOutput, standardError;
  };

  void send(PacketKind kind, llvm::StringRef bytes) { sendPacket(channel, kind, bytes); }

  /// Blocks until the worker is done with the request sent to it, dies, stays on one activity for
  /// `timeoutSeconds` (0 is no limit), or `cancel` becomes readable.
  Outcome listen(const Listener &listener, double timeoutSeconds, int cancel);

  bool alive() const { return process.id() != 0; }

  /// The engine that it is.
  uint32_t mlir = 0;
  /// Counts up with each pipeline traced. The worker with the highest has the most IR at hand.
  uint64_t lastTrace = 0;

private:
  WorkerProcess() = default;
  /// Passes on what has been printed so far, and returns its size.
  size_t drainOutput(const Listener &listener);

  Descriptor channel, output, errors;
  Process process;
};

} // namespace tilescope
