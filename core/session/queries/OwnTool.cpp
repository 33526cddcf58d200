#include "core/session/queries/OwnTool.h"

#include "core/base/Installation.h"
#include "core/text/events/EventStream.h"

namespace tilescope {

std::string explainUnheardReasons(const Trace &trace) {
  if (!trace.program.has(Capability::Rewrites) || trace.program.has(Capability::Reasons))
    return "";
  return formatText("This tool shows which patterns were tried, but not their reasons. For those, "
                    "add this line to its CMakeLists.txt: include({0})",
                    dataPath("probe/TilescopeProbe.cmake"));
}

bool needsEvents(const Trace &trace) { return trace.kept.contains(ownToolKey); }

std::string keepEvents(Trace &trace, const Reply<std::string> &reply) {
  if (!reply.answer())
    return "the trace will have no rewrites: " + reply.problem();
  trace.kept[eventsKey] = *reply.answer();
  return "";
}

std::string awaitEvents(Run &run, Trace &trace) {
  return needsEvents(trace) ? keepEvents(trace, run.await(EventsRequest{})) : "";
}

} // namespace tilescope
