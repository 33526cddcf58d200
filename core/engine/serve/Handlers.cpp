#include "core/engine/check/Checking.h"
#include "core/engine/execute/Executing.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/causes/Causes.h"
#include "core/engine/inside/recorded/Recorded.h"
#include "core/engine/lit/Lit.h"
#include "core/engine/measure/Profiling.h"
#include "core/engine/measure/Sweeping.h"
#include "core/engine/reduce/Reducing.h"
#include "core/engine/serve/Handler.h"
#include "core/engine/textual/FromText.h"
#include "core/engine/trace/Misses.h"
#include "core/engine/trace/Names.h"
#include "core/engine/trace/Patching.h"
#include "core/engine/trace/Tracing.h"
#include "core/engine/traffic/CountTiles.h"
#include "core/engine/traffic/Traffic.h"

namespace tilescope {

std::vector<Handler> allHandlers() {
  return {// Steps
          tracePipeline, tryLoading, printStep, nameStep, patchInput, makeReproducer, listPasses,
          findMisses,
          // Lit tests
          judgeLitTest, writeLitTest,
          // Inside a pass
          listChildren, explainWhy, findFault, findBreak, lineageOfOp, originsOfOps, findUnlowered,
          findLowerings, findCauses, gatherEvents,
          // Running
          describeEntry, executeStep, checkSteps, inspectValue, emitCode,
          // Where the time goes
          profileStep, listCode, climbLadder, timeCandidates,
          // Where the data goes
          measureTraffic, filmLoop, countTiles,
          // Cutting down
          reduceFinding, extractOps,
          // Pictures
          figuresOfStep, stepsWithFigures, figuresOfTyped, graphOfStep, conflictsOfSteps,
          listConversions};
}

} // namespace tilescope
