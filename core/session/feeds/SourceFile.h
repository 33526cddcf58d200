#pragma once

#include "core/model/Trace.h"
#include "core/session/OpenOptions.h"
#include "core/text/lit/LitTest.h"

namespace tilescope {

/// A file of IR, cut down to the chunk that is to be opened, and what its lit directives ask for.
struct SourceFile {
  Program program;
  /// The notes, the entry, the RUN lines and the chunk.
  PipelineChoice choice;
  /// The pipeline that was asked for; absent to let the file choose.
  std::optional<std::string> pipeline;
  /// The chosen RUN line's pipeline, where it has one to offer.
  std::optional<std::string> runLine;
  /// What `-verify-diagnostics` would look for.
  std::vector<Expectation> expectations;
  /// For a compiler's crash output, the steps to show if it cannot be run here.
  std::optional<Trace> asReported;
  /// What a saved trace hands on to another pipeline on its source.
  std::optional<Source> against;
  std::vector<FailingData> findings;
  std::map<std::string, std::string> kept;
};

llvm::Expected<SourceFile> readSourceFile(std::string name, llvm::StringRef bytes,
                                          const OpenOptions &options);

} // namespace tilescope
