// Puts the answers about rewrites, attempts and lineage into words, the same for both fronts.
#include "core/base/Error.h"
#include "core/protocol/requests/LineageRequest.h"
#include "core/protocol/requests/WhyRequest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tilescope {

std::string Handle::text() const {
  std::vector<std::string> names;
  for (const OpMention &op : ops)
    names.push_back(op.text());
  if (count > ops.size())
    names.push_back(formatText("and {0} more", count - ops.size()));
  return formatText("{0} {1}: {2}", isResult ? "result" : "operand", position,
                    names.empty() ? "no ops" : llvm::join(names, ", "));
}

std::string Attempt::when(const Trace &trace) const {
  std::string text = formatText("step {0} ({1})", steps.front(), trace.steps[steps.front()].name);
  if (steps.size() > 1)
    text += formatText(" and {0} later", steps.size() - 1);
  return times > 1 ? formatText("{0}, {1} times", text, times) : text;
}

std::string RelativeGroup::text() const {
  return first.op.name + (count > 1 ? formatText(" x{0}", count) : "") +
         (first.guess ? " (a guess)" : "");
}

std::vector<RelativeGroup> groupByName(const std::vector<Relative> &relatives) {
  std::vector<RelativeGroup> groups;
  llvm::StringMap<size_t> groupOf;
  for (const Relative &relative : relatives) {
    auto [entry, added] = groupOf.try_emplace(relative.op.name, groups.size());
    if (added)
      groups.push_back({relative});
    RelativeGroup &group = groups[entry->second];
    ++group.count;
    if (group.first.guess && !relative.guess)
      group.first = relative;
  }
  auto isPlumbing = [](const RelativeGroup &group) {
    return llvm::any_of(
        std::array{"constant", "yield", "empty", "poison", "cast", "affine.", "value"},
        [&](const char *word) { return llvm::StringRef(group.first.op.name).contains(word); });
  };
  if (!groups.empty())
    std::stable_partition(groups.begin() + 1, groups.end(), std::not_fn(isPlumbing));
  return groups;
}

} // namespace tilescope
