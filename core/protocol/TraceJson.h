// A trace's fields as JSON, for the trace file and for `steps --json`.
#pragma once

#include "core/model/Trace.h"

#include "llvm/Support/JSON.h"

namespace tilescope {

/// Text from the user's files, which need not be valid UTF-8, as a JSON string.
llvm::json::Value jsonText(llvm::StringRef text);

/// A step but for its IR.
llvm::json::Object stepFields(const Step &step);
Step readStepFields(const llvm::json::Object &fields);

/// The program but for its source's bytes and its plugins, and the choice of pipeline.
llvm::json::Object programFields(const Trace &trace);
void readProgramFields(const llvm::json::Object &fields, Trace &trace);

/// Empty for anything but an object that nests no deeper than ours do.
std::optional<llvm::json::Object> parseStoredObject(llvm::StringRef json);

} // namespace tilescope
