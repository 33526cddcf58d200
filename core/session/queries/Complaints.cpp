#include "core/session/queries/Complaints.h"

#include "core/text/PipelineMarks.h"

namespace tilescope {

static Complaint suspecting(Complaint complaint, std::initializer_list<uint32_t> lines) {
  for (uint32_t line : lines)
    if (line && !llvm::is_contained(complaint.lines, line))
      complaint.lines.push_back(line);
  return complaint;
}

std::optional<Complaint> complaintOfBreak(const Trace &trace, const FaultRequest::Answer *fault) {
  auto broken = llvm::find_if(trace.steps, std::mem_fn(&Step::broke));
  if (broken == trace.steps.end() || broken == trace.steps.begin() || broken->needsTrust() ||
      broken->failedAsExpected())
    return std::nullopt;
  Complaint complaint{.step = static_cast<uint32_t>(broken - trace.steps.begin())};
  uint32_t errorLine = 0;
  if (broken->status == StepStatus::Timeout) {
    complaint.kind = FindingKind::Hang;
  } else if (broken->status == StepStatus::Failed) {
    complaint.kind = FindingKind::Failure;
    auto error = llvm::find_if(broken->diagnostics, [](const Diagnostic &each) {
      return each.severity == Severity::Error && each.position.line;
    });
    if (error != broken->diagnostics.end())
      std::tie(complaint.which, errorLine) = std::pair(error->message, error->position.line);
  }
  if (fault)
    complaint.culprit = fault->culprit;
  return suspecting(complaint, {fault ? fault->op.line : 0, errorLine});
}

std::optional<Complaint> complaintOf(const Diagnostic &diagnostic, uint32_t step) {
  if (step == 0 || diagnostic.severity == Severity::Error || diagnostic.expected ||
      warnsOfNoOp(diagnostic))
    return std::nullopt;
  return suspecting({FindingKind::Diagnostic, step, diagnostic.message},
                    {diagnostic.position.line});
}

std::optional<Complaint> complaintOf(const CheckReport &check, uint32_t step) {
  if (step == 0 || !check.steps[step] || !check.steps[step]->differs())
    return std::nullopt;
  Complaint complaint{.kind = FindingKind::Wrong, .step = step, .gravity = check.steps[step]->kind};
  if (step != check.firstFinding())
    return complaint;
  if (check.culprit && !check.culprit->earliest)
    complaint.culprit = check.culprit->name;
  return suspecting(complaint, {check.culprit ? check.culprit->line : 0,
                                check.cause ? check.cause->place.line : 0});
}

Complaint complaintOf(const Hazard &hazard, uint32_t step) {
  return suspecting({FindingKind::Hazard, step, hazard.message}, {hazard.line});
}

Complaint complaintOf(const Conflict &conflict, uint32_t step) {
  return suspecting({FindingKind::Conflict, step, sortOf(conflict)}, {conflict.line});
}

Complaint complaintOfUnlowered(const OpMention &op, uint32_t step) {
  return suspecting({FindingKind::Unlowered, step, op.name}, {op.line});
}

} // namespace tilescope
