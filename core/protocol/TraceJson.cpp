#include "core/protocol/TraceJson.h"

namespace tilescope {

using llvm::json::Object;

Step readStepFields(const Object &fields) {
  Step step;
  readStoredFields(fields, step);
  // A trace saved while it was still being made will not go on.
  if (step.status == StepStatus::Pending)
    step.status = StepStatus::Skipped;
  return step;
}

Object programFields(const Trace &trace) {
  const Program &program = trace.program;
  bool usesPlugins =
      !program.dialects.dialectPlugins.empty() || !program.dialects.passPlugins.empty();
  bool replayable = program.has(Capability::Passes) && !usesPlugins &&
                    llvm::none_of(program.passes, std::mem_fn(&PassSpec::loadsScripts));
  Object fields = jsonFields(program, {{"replayable", replayable}});
  for (auto &[key, value] : jsonFields(trace.choice))
    fields[key] = std::move(value);
  return fields;
}

void readProgramFields(const Object &fields, Trace &trace) {
  trace.program = {};
  if (!fields.getBoolean("replayable").value_or(false))
    trace.program.capabilities.clear();
  readStoredFields(fields, trace.program);
  readStoredFields(fields, trace.choice);
}

} // namespace tilescope
