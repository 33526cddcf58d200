#include "core/engine/textual/FromText.h"
#include "core/engine/textual/KeyedStep.h"
#include "core/text/targets/TextTarget.h"

namespace tilescope {

using Id = Structure::Id;

llvm::Expected<ConversionsRequest::Answer> listConversions(Replay &replay,
                                                           const ConversionsRequest &request) {
  if (llvm::Error error = checkHasStep(replay.program(), request.last))
    return error;
  ConversionsRequest::Answer answer;
  KeyedStepPointer here;
  std::vector<std::pair<Id, Conversion>> found;
  for (uint32_t index = 0; index <= request.last; ++index) {
    KeyedStepPointer next = keyedStepAt(replay, index, here);
    if (!next)
      continue;
    const TextTarget *target = textTargetOf(next->step.text.text());
    if (next != here) {
      std::map<Id, uint32_t> madeAt;
      for (const auto &[op, conversion] : std::exchange(found, {}))
        madeAt[op] = conversion.madeAt;
      if (target)
        found = target->read(next->step)->conversions();
      std::optional<Pairing> back;
      if (!found.empty() && !madeAt.empty())
        back.emplace(next->ops, here->ops);
      for (auto &[op, conversion] : found) {
        // One whose layouts or shape have changed is this pass's work.
        auto was = madeAt.find(back ? back->partnerOf(op) : Structure::none);
        bool kept =
            was != madeAt.end() && here->ops.keys[was->first].types == next->ops.keys[op].types;
        conversion.madeAt = kept ? was->second : index;
      }
      here = next;
    }
    if (target)
      answer.push_back({index, index ? replay.program().passes[index - 1].name : "input",
                        std::vector(llvm::make_second_range(found).begin(),
                                    llvm::make_second_range(found).end())});
  }
  return answer;
}

} // namespace tilescope
