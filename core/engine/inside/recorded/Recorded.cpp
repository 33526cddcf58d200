#include "core/engine/inside/recorded/Recorded.h"

#include "core/engine/inside/recorded/Recording.h"

namespace tilescope {

using Try = Journal::Try;

/// Why the rewrites of `step` may not all be known, or empty.
static std::string gapsOf(const Journal &journal, uint32_t step) {
  size_t open = llvm::count_if(journal.tries, [&](const Try &tried) {
    return tried.step == step && tried.ending == TryEnd::Unknown;
  });
  if (open)
    return formatText("the tool does not show whether {0} more attempts fired; with the probe it "
                      "would",
                      open);
  if (journal.damaged)
    return formatText("the stream is damaged: {0} of its events could not be read",
                      journal.damaged);
  const Step &seen = journal.trace.steps[step];
  if (seen.status == StepStatus::Failed)
    return "then the pass failed";
  bool endsWithin =
      step == journal.parts.stepOfChatter.back() && journal.log->dumps.back().header.before;
  return seen.broke() || (endsWithin && !seen.ir) ? "the pass was not seen to end" : "";
}

llvm::Expected<InsideRequest::Answer> recordedChildren(Replay &replay, uint32_t step) {
  llvm::Expected<Recording &> recording = Recording::of(replay);
  if (!recording)
    return recording.takeError();
  llvm::Expected<std::vector<const Try *>> rewrites = recording->rewritesOf(step);
  if (!rewrites)
    return rewrites.takeError();
  const Journal &journal = recording->journal();
  InsideRequest::Answer answer{{}, gapsOf(journal, step)};
  for (const Try *tried : *rewrites)
    answer.children.push_back(
        {.path = {static_cast<uint32_t>(answer.children.size() + 1)},
         .kind = tried->pattern == Journal::fold ? ChildKind::Fold : ChildKind::Rewrite,
         .name = journal.nameOf(*tried).str(),
         .op = recording->mention(tried->op),
         .created = tried->made,
         .undone = tried->takenBack});
  return answer;
}

llvm::Expected<std::string> recordedTextAt(Replay &replay, const StepRef &moment, bool generic) {
  llvm::Expected<Recording &> recording = Recording::of(replay);
  return recording ? recording->textAt(moment, generic) : recording.takeError();
}

/// What our own verifier has against the IR at `moment`. Empty if nothing, or if there is no IR.
static std::string complaintAt(Replay &replay, const StepRef &moment) {
  std::string complaint;
  auto keepFirst = [&](const Diagnostic &diagnostic) {
    if (complaint.empty() && diagnostic.severity == Severity::Error)
      complaint = diagnostic.message;
  };
  if (auto text = llvm::expectedToOptional(recordedTextAt(replay, moment, /*generic=*/true)))
    llvm::consumeError(loadModule(replay.context(), {"", *text}, keepFirst).takeError());
  return complaint;
}

/// The rewrite that brings the complaint with which the pass's last rewrite leaves the IR.
static FaultRequest::Answer findSpoiler(Replay &replay, llvm::ArrayRef<Child> children,
                                        uint32_t step) {
  // Without its dialects, the IR only seems to be invalid.
  if (children.empty() || llvm::errorToBool(replay.viewAt(step - 1).takeError()))
    return {};
  std::string complaint = complaintAt(replay, {step, children.back().path});
  // In the middle of a conversion much is amiss that the tool has not complained of.
  std::string left = replay.client().textOfStep(step);
  std::string leftError = llvm::toString(loadModule(replay.context(), {"", left}).takeError());
  if (complaint.empty() || !llvm::StringRef(leftError).contains(complaint))
    return {};
  const Child &first = *llvm::partition_point(children, [&](const Child &child) {
    return complaintAt(replay, {step, child.path}) != complaint;
  });
  StepRef moment{step, first.path};
  if (complaintAt(replay, moment.before()) == complaint)
    return {};
  return {formatText("The IR first fails verification after {0} on {1}: {2}", first.name,
                     first.op.text(), complaint),
          first.name, first.op, moment};
}

llvm::Expected<FaultRequest::Answer> recordedFault(Replay &replay, uint32_t step) {
  llvm::Expected<Recording &> recording = Recording::of(replay);
  if (!recording)
    return recording.takeError();
  const Journal &journal = recording->journal();
  if (step == 0 || step >= journal.trace.steps.size())
    return FaultRequest::Answer{};
  for (const Try &tried : llvm::reverse(journal.tries))
    if (tried.step == step && tried.ending == TryEnd::Unfinished && !journal.damaged) {
      OpMention op = recording->mention(tried.op);
      return FaultRequest::Answer{
          formatText("It stops in {0} on {1}.", journal.nameOf(tried), op.text()),
          journal.nameOf(tried).str(), op};
    }
  if (journal.trace.steps[step].status != StepStatus::Failed)
    return FaultRequest::Answer{};
  llvm::Expected<InsideRequest::Answer> inside = recordedChildren(replay, step);
  if (!inside)
    return inside.takeError();
  return findSpoiler(replay, inside->children, step);
}

llvm::Expected<std::string> gatherEvents(Replay &replay, const EventsRequest &) {
  llvm::Expected<Recording &> recording = Recording::of(replay);
  return recording ? recording->wholeStream() : recording.takeError();
}

} // namespace tilescope
