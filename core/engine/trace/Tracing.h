// The features that run a pipeline and print its steps. Each request says what its answer means.
#pragma once

#include "core/engine/Engine.h"
#include "core/protocol/requests/CatalogRequest.h"
#include "core/protocol/requests/LoadRequest.h"
#include "core/protocol/requests/PrintRequest.h"
#include "core/protocol/requests/ReproducerRequest.h"
#include "core/protocol/requests/TraceRequest.h"

namespace tilescope {

/// Unless the request is `inOrder`, forked copies call `progress` too, and may kill the process
/// group: see `StepPrinter`.
llvm::Error tracePipeline(Engine &engine, const TraceRequest &request,
                          Progress<TraceRequest> progress);
llvm::Expected<std::string> printStep(Replay &replay, const PrintRequest &request);
llvm::Expected<LoadRequest::Answer> tryLoading(Replay &replay, const LoadRequest &request);
llvm::Expected<ReproducerRequest::Answer> makeReproducer(Engine &engine,
                                                         const ReproducerRequest &request);
llvm::Expected<CatalogRequest::Answer> listPasses(Engine &engine, const CatalogRequest &request);

} // namespace tilescope
