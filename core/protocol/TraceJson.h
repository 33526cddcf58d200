// A trace's fields as JSON, for the trace file.
#pragma once

#include "core/protocol/StoredJson.h"

namespace tilescope {

/// A step but for its IR.
Step readStepFields(const llvm::json::Object &fields);

/// The program but for its source's bytes and its plugins, and the choice of pipeline.
llvm::json::Object programFields(const Trace &trace);
void readProgramFields(const llvm::json::Object &fields, Trace &trace);

} // namespace tilescope
