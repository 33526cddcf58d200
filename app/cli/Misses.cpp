#include "app/cli/Misses.h"

#include "app/cli/Terminal.h"
#include "core/base/Error.h"
#include "core/model/LineText.h"
#include "core/text/PipelineMarks.h"

namespace tilescope {

void printMisses(const Trace &trace) {
  constexpr size_t mostShown = 8;
  std::vector<Diagnostic> misses = missesIn(trace);
  for (const Diagnostic &miss : llvm::ArrayRef(misses).take_front(mostShown)) {
    const SourcePosition &at = miss.position;
    std::string file = at.file == trace.program.source.name ? "" : at.file;
    printNote(at.line ? lineText(at.line, file) + ": " + miss.message : miss.message);
  }
  if (misses.size() > mostShown)
    printNote(formatText("{0} smaller ones miss it too; `tilescope steps` lists them all",
                         misses.size() - mostShown));
}

} // namespace tilescope
