#include "app/cli/RunPermission.h"

#include "core/session/queries/ReportGatherer.h"
#include "core/text/targets/TextTarget.h"

namespace tilescope {

void RunPermission::declare(Flags &flags) {
  flags.flag("--no-check", never,
             "Run no code, and leave out the verdicts and all that is measured");
  flags.flag("--check", always, "Run the steps even if the IR calls foreign functions");
}

std::string RunPermission::refusal(const Trace &trace) const {
  if (never)
    return "The steps were not run.";
  if (std::string why = always ? "" : whyNotRun(trace); !why.empty())
    return why + ".";
  if (!always && mayReachOutside(trace))
    return "The steps were not run, as their code could call any function; --check runs them.";
  return "";
}

} // namespace tilescope
