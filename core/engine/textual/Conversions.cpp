#include "core/engine/textual/FromText.h"
#include "core/engine/textual/KeyedStep.h"
#include "core/text/targets/TextTarget.h"

namespace tilescope {

using Conversions = TextLayouts::Conversions;

/// Those that `next` has taken over from `previous` keep their step. One whose layouts or shape
/// have changed is the work of step `index`.
static void findMakers(Conversions &found, const KeyedStep &next, uint32_t index,
                       const Conversions &earlier, const KeyedStep *previous) {
  std::map<Structure::Id, uint32_t> madeAt;
  for (const auto &[op, conversion] : earlier)
    madeAt[op] = conversion.madeAt;
  std::optional<Pairing> back;
  if (!found.empty() && !earlier.empty())
    back.emplace(next.ops, previous->ops);
  for (auto &[op, conversion] : found) {
    auto was = madeAt.find(back ? back->partnerOf(op) : Structure::none);
    bool kept =
        was != madeAt.end() && previous->ops.keys[was->first].types == next.ops.keys[op].types;
    conversion.madeAt = kept ? was->second : index;
  }
}

llvm::Expected<ConversionsRequest::Answer> listConversions(Replay &replay,
                                                           const ConversionsRequest &request) {
  if (llvm::Error error = checkHasStep(replay.program(), request.last))
    return error;
  ConversionsRequest::Answer answer;
  KeyedStepPointer here;
  std::optional<Conversions> found;
  for (uint32_t index = 0; index <= request.last; ++index) {
    KeyedStepPointer next = keyedStepAt(replay, index, here);
    if (!next)
      continue;
    if (next != here) {
      Conversions earlier = std::move(found).value_or(Conversions());
      const TextTarget *target = textTargetOf(next->step.text.text());
      found = target ? target->read(next->step)->conversions() : std::nullopt;
      if (found)
        findMakers(*found, *next, index, earlier, here.get());
      here = next;
    }
    if (!found)
      continue;
    answer.push_back({index, index ? replay.program().passes[index - 1].name : "input"});
    llvm::append_range(answer.back().conversions, llvm::make_second_range(*found));
  }
  return answer;
}

} // namespace tilescope
