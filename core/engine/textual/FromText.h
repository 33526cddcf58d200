// The features that also serve a step which MLIR cannot load, or whose layouts it does not know.
// Each reads such a step from its text, and hands any other to the feature that takes live IR.
#pragma once

#include "core/engine/Engine.h"
#include "core/protocol/requests/ConflictsRequest.h"
#include "core/protocol/requests/ConversionsRequest.h"
#include "core/protocol/requests/FigureRequest.h"
#include "core/protocol/requests/GraphRequest.h"
#include "core/protocol/requests/LineageRequest.h"

namespace tilescope {

llvm::Expected<std::vector<Figure>> figuresOfStep(Engine &engine, const FigureRequest &request);
llvm::Error stepsWithFigures(Engine &engine, const FigureStepsRequest &request,
                             Progress<FigureStepsRequest> progress);
llvm::Expected<std::vector<Figure>> figuresOfTyped(Engine &engine,
                                                   const TypedFigureRequest &request);
llvm::Expected<GraphAnswer> graphOfStep(Engine &engine, const GraphRequest &request);
llvm::Error conflictsOfSteps(Engine &engine, const ConflictsRequest &request,
                             Progress<ConflictsRequest> progress);

// These follow ops through the text wherever the passes cannot be run again.

llvm::Expected<LineageRequest::Answer> lineageOfOp(Replay &replay, const LineageRequest &request);
llvm::Expected<OriginsRequest::Answer> originsOfOps(Replay &replay, const OriginsRequest &request);
llvm::Expected<ConversionsRequest::Answer> listConversions(Replay &replay,
                                                           const ConversionsRequest &request);

} // namespace tilescope
