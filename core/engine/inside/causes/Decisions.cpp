// Stands in for three functions of libMLIR, in the way of ../Hooks.cpp.
#include "core/engine/inside/causes/Decisions.h"

#include "core/engine/inside/HookProbe.h"
#include "core/engine/inside/StandIn.h"
#include "core/engine/inside/causes/Bufferizing.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/LoopFusionUtils.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

#define VECTORIZE                                                                                  \
  "_ZN4mlir6linalg9vectorizeERNS_12RewriterBaseEPNS_9OperationEN4llvm8ArrayRefIlEENS6_IbEEbbbb"
#define FUSE_LOOPS "_ZN4mlir6affine9fuseLoopsENS0_11AffineForOpES1_RKNS0_21ComputationSliceStateEb"
#define ANALYZE_BUFFERS                                                                            \
  "_ZN4mlir13bufferization9analyzeOpEPNS_9OperationERNS0_20OneShotAnalysisStateEPNS0_23"           \
  "BufferizationStatisticsE"

using namespace mlir;

namespace tilescope {

static DecisionWatcher *watcher = nullptr;

DecisionWatcher::DecisionWatcher() { watcher = this; }
DecisionWatcher::~DecisionWatcher() { watcher = nullptr; }

llvm::Error checkDecisionHooks() {
  constexpr Sight sight = Sight::Transforms;
  static const std::vector<Hook> lost =
      findLostHooks({{VECTORIZE, sight}, {FUSE_LOOPS, sight}, {ANALYZE_BUFFERS, sight}});
  return checkSights(sight, lost);
}

TILESCOPE_STAND_IN(VECTORIZE, FailureOr<linalg::VectorizationResult>, vectorizeOp,
                   RewriterBase &rewriter, Operation *op, ArrayRef<int64_t> sizes,
                   ArrayRef<bool> scalable, bool gathers, bool flattenDepthwise, bool sizesMatch,
                   bool asContraction) {
  FailureOr<linalg::VectorizationResult> result = vectorizeOpReal()(
      rewriter, op, sizes, scalable, gathers, flattenDepthwise, sizesMatch, asContraction);
  if (watcher)
    watcher->vectorizerEnded(op, {sizes, scalable, gathers, flattenDepthwise}, succeeded(result));
  return result;
}

TILESCOPE_STAND_IN(FUSE_LOOPS, void, fuseNests, affine::AffineForOp source,
                   affine::AffineForOp target, const affine::ComputationSliceState &slice,
                   bool innermostSibling) {
  if (watcher)
    watcher->loopsFused(source, target);
  fuseNestsReal()(source, target, slice, innermostSibling);
}

TILESCOPE_STAND_IN(ANALYZE_BUFFERS, LogicalResult, analyzeBuffers, Operation *root,
                   bufferization::OneShotAnalysisState &state,
                   bufferization::BufferizationStatistics *statistics) {
  if (!watcher)
    return analyzeBuffersReal()(root, state, statistics);
  // The options are a variable of the pass or the transform op, which the state only refers to.
  bool &marking = const_cast<bool &>(state.getOptions().printConflicts);
  bool userAsked = std::exchange(marking, true);
  LogicalResult result = analyzeBuffersReal()(root, state, statistics);
  watcher->buffersAnalyzed(root, state, succeeded(result));
  marking = userAsked;
  if (!userAsked)
    eraseConflictMarks(root);
  return result;
}

} // namespace tilescope
