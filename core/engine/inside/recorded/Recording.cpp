#include "core/engine/inside/recorded/Recording.h"

#include "core/base/Wire.h"
#include "core/text/events/Placing.h"

namespace tilescope {

using Try = Journal::Try;

constexpr int runsPerStep = 1000;
/// How much IR from within passes is kept.
constexpr unsigned keptMegabytes = 16;

llvm::Expected<Recording &> Recording::of(Replay &replay) {
  // A `Replay` of steps that were made elsewhere lasts for one request.
  static std::unique_ptr<Recording> kept;
  const Program &program = replay.program();
  if (!program.has(Capability::Rewrites))
    return makeError("{0}", explainLackOf(Capability::Rewrites));
  if (kept && kept->opening == program.opening && &kept->client == &replay.client())
    return *kept;
  kept.reset();
  std::unique_ptr<Recording> fresh(new Recording(replay.client()));
  if (llvm::Error error = fresh->load(program))
    return error;
  kept = std::move(fresh);
  return *kept;
}

llvm::Error Recording::load(const Program &program) {
  opening = program.opening;
  std::string encodedTool = client.textOfStep(numberOf(Attachment::WatchedTool, program));
  if (encodedTool.empty()) {
    stream = client.textOfStep(numberOf(Attachment::Events, program));
  } else {
    tool.emplace(decode<WatchedTool>(encodedTool), client);
    if (llvm::Error error = tool->events().moveInto(stream))
      return error;
  }
  client.announce("reading the events of the passes");
  if (llvm::Error error = Journal::read(stream).moveInto(known))
    return error;
  for (auto [index, ours, theirs] : llvm::enumerate(
           llvm::ArrayRef(program.passes).take_front(known.trace.program.passes.size()),
           llvm::ArrayRef(known.trace.program.passes).take_front(program.passes.size())))
    if (ours.name != theirs.name)
      return makeError(
          "the patterns cannot be tied to the steps: step {0} is {1}, and was {2} when "
          "they were watched",
          index + 1, ours.name, theirs.name);
  return llvm::Error::success();
}

OpMention Recording::mention(uint32_t id) const {
  const Journal::Op &op = known.ops[id];
  // The tool reads the input from a pipe.
  return {op.name, op.line, op.file == "<stdin>" ? "" : unlessInput(op.file)};
}

void Recording::amend(llvm::StringRef events) {
  known.amend(events);
  stream += events;
}

llvm::Expected<ToolWatcher::HeldBack> Recording::heldBack(const Try &tried, bool atStart) {
  uint64_t previous = &tried == known.tries.data() ? 0 : (&tried - 1)->number;
  --runsLeft;
  // The stream has a dump of the input, which the tool does not print.
  return tool->afterAttempts(atStart ? previous : tried.number, tried.dumpsBefore - 1);
}

/// The tries of `open` have turned `before` into `after`.
llvm::Error Recording::bisect(Tries open, const HeldBack &before, const HeldBack &after) {
  EventWriter found;
  if (before.ir == after.ir && before.failed == after.failed) {
    // A conversion that fails takes everything back, and so shows nothing.
    for (const Try *tried : open)
      if (!tried->converting || !after.failed)
        found.ended(tried->number, TryEnd::Declined);
  } else if (open.size() == 1) {
    const Try &tried = *open.front();
    found.ended(tried.number, TryEnd::Fired);
    if (stream.size() >> 20 < keptMegabytes &&
        !(tried.converting && (before.failed || after.failed)))
      found.emit(
          "ir",
          {{"n", tried.number}, {"start", eventText(before.ir)}, {"end", eventText(after.ir)}});
  } else if (runsLeft > 0) {
    size_t half = open.size() / 2;
    llvm::Expected<HeldBack> middle = heldBack(*open[half - 1], /*atStart=*/false);
    if (!middle)
      return middle.takeError();
    if (llvm::Error error = bisect(open.take_front(half), before, *middle))
      return error;
    return bisect(open.drop_front(half), *middle, after);
  }
  amend(found.text);
  return llvm::Error::success();
}

void Recording::settle(uint32_t step) {
  if (!tool || !settled.insert(step).second)
    return;
  // Within a group, nothing else has changed the IR.
  std::vector<std::vector<const Try *>> groups(1);
  for (const Try &tried : known.tries) {
    const std::vector<const Try *> &last = groups.back();
    if (!last.empty() && (tried.isRewrite() || tried.dumpsBefore != last.back()->dumpsBefore))
      groups.emplace_back();
    if (tried.step == step && tried.ending == TryEnd::Unknown)
      groups.back().push_back(&tried);
  }
  runsLeft = runsPerStep;
  for (Tries open : groups) {
    if (open.empty() || runsLeft <= 0)
      break;
    // Where the pass crashes, the tries stay open.
    auto before = llvm::expectedToOptional(heldBack(*open.front(), /*atStart=*/true));
    auto after = llvm::expectedToOptional(heldBack(*open.back(), /*atStart=*/false));
    if (before && after)
      llvm::consumeError(bisect(open, *before, *after));
  }
}

llvm::Expected<std::vector<const Try *>> Recording::rewritesOf(uint32_t step) {
  if (step == 0)
    return makeError("step 0 is not a pass");
  if (step >= known.trace.steps.size())
    return makeError("the passes were not seen to get as far as step {0}", step);
  settle(step);
  std::vector<const Try *> rewrites;
  for (const Try &tried : known.tries)
    if (tried.step == step && tried.isRewrite())
      rewrites.push_back(&tried);
  return rewrites;
}

llvm::Expected<std::string> Recording::unitAt(const Try &tried, bool atStart, bool generic) {
  if (tool && tool->probed()) {
    // A dialect's printer may crash on IR that does not verify.
    for (bool inGenericForm : {generic, true}) {
      llvm::Expected<std::string> event = tool->eventAt(tried.number, inGenericForm);
      if (!event)
        return event;
      known.amend(*event);
      if (auto moment = known.moments.extract(tried.number))
        return atStart ? moment.mapped().start : moment.mapped().end;
    }
    return makeError("the tool crashes in printing it");
  }
  if (auto moment = known.moments.find(tried.number); moment != known.moments.end())
    return atStart ? moment->second.start : moment->second.end;
  if (!tool)
    return makeError("the input does not hold it. Run the tool with --opt, or the probe with "
                     "TILESCOPE_PROBE_IR_MB");
  llvm::Expected<HeldBack> held = heldBack(tried, atStart);
  if (!held)
    return held.takeError();
  if (held->failed && tried.converting)
    return makeError("the conversion fails when it is stopped there. With the probe in the tool it "
                     "need not be");
  return std::move(held->ir);
}

llvm::Expected<std::string> Recording::textAt(const StepRef &moment, bool generic) {
  llvm::Expected<std::vector<const Try *>> rewrites = rewritesOf(moment.index);
  if (!rewrites)
    return rewrites.takeError();
  if (moment.children.size() != 1 || moment.children.front() - 1 >= rewrites->size())
    return makeError("there is no step {0}: step {1} has no such child",
                     StepRef{moment.index, moment.children}.text(), moment.index);
  const Try &tried = *(*rewrites)[moment.children.front() - 1];
  llvm::Expected<std::string> unit = unitAt(tried, moment.atStart, generic);
  if (!unit)
    return makeError("there is no IR at step {0}: {1}", moment.text(),
                     llvm::toString(unit.takeError()));
  return irAround(known, tried, *unit, client.textOfStep(moment.index - 1),
                  client.textOfStep(moment.index));
}

llvm::Expected<std::string> Recording::wholeStream() {
  if (tool && tool->probed()) {
    llvm::Expected<std::string> withIr = tool->events(keptMegabytes);
    if (!withIr)
      return withIr;
    // Printing may have crashed it.
    std::optional<Journal> again = llvm::expectedToOptional(Journal::read(*withIr));
    bool isWhole = again && again->tries.size() == known.tries.size() &&
                   again->log->dumps.size() == known.log->dumps.size();
    return isWhole ? *withIr : stream;
  }
  for (uint32_t step = 1; step < known.trace.steps.size(); ++step)
    settle(step);
  return stream;
}

} // namespace tilescope
