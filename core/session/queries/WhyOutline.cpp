#include "core/session/queries/WhyOutline.h"

#include "core/session/queries/Reasons.h"

#include <set>

namespace tilescope {

CausesRequest causesRequest(const Trace &trace, uint32_t step) {
  return {whyRequest(trace, step).step};
}

static bool speaksOf(const RootCause &cause, uint32_t line) {
  return cause.subject.op.line == line || llvm::any_of(cause.evidence, [&](const Involved &each) {
           return each.where.op.line == line;
         });
}

std::vector<const RootCause *> causesAt(const CausesRequest::Answer &found, uint32_t step,
                                        uint32_t line) {
  uint32_t last = step == 0 ? UINT32_MAX : step;
  std::vector<const RootCause *> causes;
  for (const RootCause &cause : found.causes) {
    bool stands = cause.step <= last && (!cause.settledIn || cause.settledIn > last);
    if (stands && (!line || speaksOf(cause, line)))
      causes.push_back(&cause);
  }
  // An op left scalar costs far more than a copy, whichever step it was left in.
  std::ranges::stable_sort(causes, {}, [&](const RootCause *cause) {
    return std::tuple(!cause->fatal, cause->kind != RootCause::Kind::Vectorize,
                      cause->kind == RootCause::Kind::Match, cause->step != step);
  });
  return causes;
}

const Attempt &mostTelling(const TriedOp &op, uint32_t step) {
  auto own = llvm::find_if(op.attempts, [&](const Attempt &attempt) {
    return !attempt.reason.empty() && llvm::is_contained(attempt.steps, step);
  });
  return own == op.attempts.end() ? op.attempts.front() : *own;
}

OpOutline outlineOps(llvm::ArrayRef<TriedOp> ops, llvm::ArrayRef<const RootCause *> causes,
                     uint32_t step, bool withBystanders) {
  std::set<std::string> explained;
  for (const RootCause *cause : causes) {
    explained.insert(cause->subject.op.text());
    for (const Involved &each : cause->evidence)
      explained.insert(each.where.op.text());
  }
  OpOutline outline;
  std::map<std::string, size_t> groupOf;
  for (const TriedOp &op : ops) {
    if (explained.contains(op.op.text()) && op.unmet.empty())
      continue;
    if (op.bystander && !withBystanders) {
      ++outline.bystanders;
      continue;
    }
    Attempt best = op.attempts.empty() ? Attempt() : mostTelling(op, step);
    std::string shown = encode(std::tuple(op.op, best.pattern, best.reason, best.fired, op.unmet));
    auto [group, isNew] = groupOf.try_emplace(shown, outline.groups.size());
    if (isNew)
      outline.groups.push_back({&op});
    else
      ++outline.groups[group->second].count;
  }
  if (!outline.groups.empty() && !causes.empty() && !causes.front()->fatal)
    outline.beforeCauses = !outline.groups.front().first->unmet.empty();
  return outline;
}

std::string describeBystanders(size_t count) {
  return count == 1 ? "1 constant, yield or the like"
                    : formatText("{0} constants, yields and the like", count);
}

} // namespace tilescope
