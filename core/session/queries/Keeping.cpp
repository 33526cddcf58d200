#include "core/session/queries/Keeping.h"

#include "core/protocol/StoredJson.h"
#include "core/session/queries/Findings.h"
#include "core/session/queries/SavedInputs.h"

namespace tilescope {

void keep(Trace &trace, const std::string &key, const llvm::json::Value &value) {
  if (value.getAsNull())
    trace.kept.erase(key);
  else
    trace.kept[key] = formatText("{0}", value);
}

llvm::json::Value keptIn(const Trace &trace, const std::string &key) {
  auto found = trace.kept.find(key);
  if (found == trace.kept.end())
    return nullptr;
  std::optional<llvm::json::Object> wrapped =
      parseStoredObject(R"({"value":)" + found->second + "}");
  return wrapped ? std::move((*wrapped)["value"]) : nullptr;
}

Trace withCheck(Run &run, const RunSettings &settings, const CheckReport &report,
                const Reply<CheckRequest::Answer> &reply, const Provenance &provenance) {
  Trace trace = withFinding(run.trace(), &report);
  keepInputs(trace, settings);
  keep(trace, checkKey, saveCheck(report, reply, trace, provenance));
  if (std::optional<uint32_t> step = report.firstFinding()) {
    Selection finding{.step = {*step}, .line = report.cause ? report.cause->place.printedLine : 0};
    keep(trace, placeKey, toJson(placeOf(run, finding)));
    keep(trace, panesKey, jsonObject({{"first", std::string("results")}}));
  }
  return trace;
}

} // namespace tilescope
