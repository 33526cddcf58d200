// The stored form of a trace; docs/inputs.md describes it. A trace that a released Tilescope wrote
// must open whole in every later one: add keys and kinds of record freely, and raise the version
// for anything else.
#pragma once

#include "core/model/Trace.h"

#include "llvm/Support/MemoryBuffer.h"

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

  std::string stepRecords;
  size_t written = 0;
};

/// Reads the steps that are whole. What is damaged or cut off is named in `choice.notes` and on its
/// steps. Snapshots are decompressed when first looked at, and keep `file` alive.
llvm::Expected<Trace> readTrace(const std::shared_ptr<const llvm::MemoryBuffer> &file);

} // namespace tilescope
