#include "core/engine/figures/Figures.h"
#include "core/engine/textual/FromText.h"
#include "core/engine/textual/Reading.h"
#include "core/model/TargetDescriptor.h"

namespace tilescope {

llvm::Error conflictsOfSteps(Engine &engine, const ConflictsRequest &request,
                             Progress<ConflictsRequest> progress) {
  llvm::Expected<Replay &> replay = engine.replay();
  if (!replay)
    return replay.takeError();
  for (const StepRef &step : request.steps) {
    llvm::Expected<Reading> reading = readStep(*replay, step);
    if (!reading)
      return reading.takeError();
    if (!reading->text) {
      if (llvm::Error error = findConflicts(*replay, {{step}}, progress))
        return error;
    } else if (reading->layouts) {
      std::optional<std::vector<Conflict>> found = reading->layouts->conflicts();
      if (!found)
        return makeError("Tilescope draws the layouts of step {0}, and cannot tell whether they "
                         "agree",
                         step.text());
      progress({step, std::move(*found)});
    } else if (mayHaveConflicts(reading->text->text.text())) {
      return makeError("{0}", reading->loadFailure);
    } else {
      progress({step});
    }
  }
  return llvm::Error::success();
}

} // namespace tilescope
