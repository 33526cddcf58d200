// The stored form of a trace; docs/inputs.md describes it. A trace that a released Tilescope wrote
// must open whole in every later one: add keys and kinds of record freely, and raise the version
// for anything else.
#pragma once

#include "core/base/BlobStore.h"
#include "core/model/Trace.h"

#include "llvm/Support/MemoryBuffer.h"

#include <set>

namespace tilescope {

constexpr uint32_t traceFormatVersion = 1;

bool isTraceFile(llvm::StringRef bytes);

/// Builds a trace file a step at a time, so that compressing can go on while passes run.
class TraceWriter {
public:
  /// Takes the steps of `trace` that have ended since the last call.
  void addEndedSteps(const Trace &trace);
  /// The whole file.
  std::string finish(const Trace &trace);

private:
  void addStep(const Trace &trace);
  /// Those that `text` has stand-ins for, each once.
  void addWeights(llvm::StringRef text);

  std::string stepRecords;
  std::set<BlobId> weights;
  size_t written = 0;
};

/// Reads the steps that are whole. What is damaged or cut off is named in `choice.notes` and on its
/// steps. Snapshots are decompressed when first looked at, and keep `file` alive.
llvm::Expected<Trace> readTrace(const std::shared_ptr<const llvm::MemoryBuffer> &file);

/// What a file that the user asks for gets: a trace as it is, and any text with its weights.
std::unique_ptr<llvm::MemoryBuffer> readyToSave(llvm::StringRef bytes);

} // namespace tilescope
