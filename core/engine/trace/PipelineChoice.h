#pragma once

#include "core/engine/Job.h"
#include "core/model/requests/TraceRequest.h"

namespace tilescope {

/// Loads the job's source into `job.engine.replay` and settles the pipeline: the one given, else
/// the file's reproducer, its first RUN line, its transform script, or the preset that suits its
/// ops.
llvm::Expected<Planned> loadAndPlan(Job &job, const std::optional<std::string> &given,
                                    const DiagnosticCollector::Sink &sink);

} // namespace tilescope
