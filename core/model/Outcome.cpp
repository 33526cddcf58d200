#include "core/model/Outcome.h"

#include "core/base/Error.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

#include <cstring>
#include <sys/wait.h>

namespace tilescope {

Crashed howProcessEnded(int status) {
  return WIFSIGNALED(status) ? Crashed{WTERMSIG(status)} : Crashed{0, WEXITSTATUS(status)};
}

std::string describe(const Outcome &outcome, llvm::StringRef activity) {
  llvm::StringRef subject = activity.empty() ? "the worker" : activity;
  auto sentence = llvm::makeVisitor(
      [&](const Finished &) { return formatText("{0} finished", subject); },
      [&](const Failed &failed) { return failed.message; },
      [&](const Crashed &crash) {
        const char *name = crash.signal ? sigabbrev_np(crash.signal) : nullptr;
        if (!name)
          return formatText("{0} ended the process with status {1}", subject, crash.exitCode);
        return formatText("{0} crashed with SIG{1} ({2})", subject, name,
                          llvm::StringRef(sigdescr_np(crash.signal)).lower());
      },
      [&](const TimedOut &timeout) {
        return formatText("{0} was stopped after {1} s", subject,
                          llvm::format("%g", timeout.seconds));
      },
      [&](const Cancelled &) { return formatText("{0} was cancelled", subject); });
  return std::visit(sentence, outcome);
}

llvm::Error toError(const Outcome &outcome, llvm::StringRef activity) {
  if (std::holds_alternative<Finished>(outcome))
    return llvm::Error::success();
  const auto *failed = std::get_if<Failed>(&outcome);
  if (failed && !failed->finding)
    return makeError("{0}", failed->message);
  return makeFinding("{0}", describe(outcome, activity));
}

Outcome toOutcome(llvm::Error error) {
  if (!error)
    return Finished{};
  bool finding = error.isA<Finding>();
  return Failed{llvm::toString(std::move(error)), finding};
}

} // namespace tilescope
