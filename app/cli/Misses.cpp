#include "app/cli/Misses.h"

#include "app/cli/Terminal.h"
#include "core/base/Error.h"
#include "core/model/LineText.h"

namespace tilescope {

void printMisses(llvm::ArrayRef<Diagnostic> misses, const Trace &trace) {
  constexpr size_t mostShown = 8;
  for (const Diagnostic &miss : misses.take_front(mostShown)) {
    const SourcePosition &at = miss.position;
    std::string file = at.file == trace.program.source.name ? "" : at.file;
    printNote(at.line ? lineText(at.line, file) + ": " + miss.message : miss.message);
  }
  if (misses.size() > mostShown)
    printNote(formatText("{0} smaller ones miss it too; `tilescope steps` lists them all",
                         misses.size() - mostShown));
}

} // namespace tilescope
