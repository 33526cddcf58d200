// Writes a pipeline into the file that it was tried on.
#pragma once

#include "core/text/lit/WriteRunLine.h"

#include "llvm/Support/Error.h"

namespace tilescope {

struct RunLinePatch {
  std::string text;
  /// Which of its RUN lines has the pipeline, from 1.
  uint32_t runLine = 1;
};

/// `file`, which lies in `folder`, with a RUN line that has the passes of `wanted`. RUN line
/// `runLine` changes as little as it can: an option, or else its `--pass-pipeline`. Where neither
/// will do, a new first RUN line is added. The result has been read back.
llvm::Expected<RunLinePatch> withRunLine(llvm::StringRef file, llvm::StringRef folder,
                                         uint32_t runLine, const OptInvocation &wanted);

/// `file` with other passes in its reproducer block.
llvm::Expected<std::string> withReproducerPipeline(llvm::StringRef file,
                                                   llvm::ArrayRef<PassSpec> passes);

} // namespace tilescope
