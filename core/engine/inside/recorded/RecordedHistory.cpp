#include "core/engine/inside/recorded/Recorded.h"
#include "core/engine/inside/recorded/Recording.h"
#include "core/engine/textual/ShownText.h"
#include "core/text/events/Placing.h"

namespace tilescope {
namespace {

/// The same ops as a replay calls so, as far as text tells.
bool isPlumbing(const Structure &ir, const Structure::Op &op) {
  using Role = Structure::Role;
  bool onIndices = op.blocks.empty() && !op.results.empty() &&
                   llvm::all_of(op.results, [&](auto id) { return ir.values[id].type == "index"; });
  bool endsBlock = op.name.ends_with("return") || op.name.ends_with("yield");
  return op.role == Role::Leaf || op.role == Role::IdleEnd || !op.symbol.empty() || onIndices ||
         endsBlock || op.name == "builtin.module" || op.name.starts_with("transform.") ||
         (op.parent != Structure::none && ir.ops[op.parent].name.starts_with("linalg."));
}

/// An op's id in the history is its index in the journal.
class Builder {
public:
  Builder(Replay &replay, const Recording &recording, uint32_t lastStep)
      : replay(replay), journal(recording.journal()) {
    history.steps.resize(lastStep + 1);
    for (uint32_t op = 0; op < journal.ops.size(); ++op)
      addOp(recording.mention(op));
    // By step, op, pattern, reason and whether it fired: its place among the step's tries.
    std::map<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, bool>, size_t> places;
    for (const Journal::Try &tried : journal.tries) {
      if (tried.step > lastStep || tried.ending == TryEnd::Unfinished)
        continue;
      bool fired = tried.ending == TryEnd::Fired;
      std::vector<History::Try> &tries = history.steps[tried.step].tries;
      auto [place, isNew] = places.try_emplace(
          {tried.step, tried.op, tried.pattern, tried.reason, fired}, tries.size());
      if (isNew)
        tries.push_back(
            {OpId{tried.op}, intern(journal.nameOf(tried)), intern(journal.reasons[tried.reason]),
             0, fired, tried.pattern != Journal::fold && journal.patterns[tried.pattern].specific});
      ++tries[place->second].times;
    }
  }

  /// Returns the lines on which it is in doubt which op stands there.
  std::vector<uint32_t> addPresence(uint32_t step) {
    std::optional<TextStep> shown;
    if (journal.trace.steps[step].ir)
      shown.emplace(shownTextOf(replay, step), formatText("step {0}", step));
    PlacedOps placement = placeOps(journal, step, shown ? &*shown : nullptr);
    std::vector<History::Presence> &present = history.steps[step].present;
    llvm::DenseMap<uint32_t, uint32_t> opOnLine;
    for (auto [op, line] : placement.ops)
      if (line == 0 || !opOnLine.try_emplace(line, op).second)
        present.push_back({OpId{op}, 0});
    if (!shown)
      return {};
    for (auto [id, op] : llvm::enumerate(shown->ir.ops)) {
      if (!op.line)
        continue;
      auto told = opOnLine.find(op.line);
      uint32_t index = told != opOnLine.end() ? told->second : addOp({op.name.str()});
      history.ops[index].isPlumbing = isPlumbing(shown->ir, op);
      present.push_back({OpId{index}, op.line});
    }
    return placement.linesInDoubt;
  }

  History history;

private:
  uint32_t intern(llvm::StringRef text) {
    auto [entry, added] = textIndex.try_emplace(text, textIndex.size());
    if (added)
      history.texts.push_back(text.str());
    return entry->second;
  }

  uint32_t addOp(const OpMention &op) {
    history.ops.push_back(
        {.name = intern(op.name), .sourceLine = op.line, .file = intern(op.file)});
    return history.ops.size() - 1;
  }

  Replay &replay;
  const Journal &journal;
  llvm::StringMap<uint32_t> textIndex;
};

} // namespace

llvm::Expected<History> recordedHistory(Replay &replay, const WhyRequest &request) {
  llvm::Expected<Recording &> recording = Recording::of(replay);
  if (!recording)
    return recording.takeError();
  const std::vector<Step> &steps = recording->journal().trace.steps;
  auto last = static_cast<uint32_t>(
      std::min({size_t{request.step}, steps.size() - 1, replay.program().passes.size()}));
  // An op that has stayed was declined, but one that a line of the file asks for may be gone.
  for (uint32_t step = 1; request.line && step <= last; ++step)
    recording->settle(step);

  Builder builder(replay, *recording, last);
  uint32_t valid = last > 0 && steps[last].status != StepStatus::Ok ? last - 1 : last;
  uint32_t asked = request.inputOps ? 0 : valid;
  if (llvm::is_contained(builder.addPresence(asked), request.printedLine))
    return makeError("the log does not tell the op on printed line {0} from others of its kind. "
                     "Print it with --mlir-print-debuginfo",
                     request.printedLine);
  if (asked > 0 && request.line)
    builder.addPresence(0);
  return std::move(builder.history);
}

} // namespace tilescope
