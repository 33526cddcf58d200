// A trace's fields as JSON, for the trace file.
#pragma once

#include "core/protocol/Json.h"

namespace tilescope {

/// A step but for its IR.
Step readStepFields(const llvm::json::Object &fields);

/// The program but for its source's bytes and its plugins, and the choice of pipeline.
llvm::json::Object programFields(const Trace &trace);
void readProgramFields(const llvm::json::Object &fields, Trace &trace);

/// Empty for anything but an object that nests no deeper than ours do.
std::optional<llvm::json::Object> parseStoredObject(llvm::StringRef json);

} // namespace tilescope
