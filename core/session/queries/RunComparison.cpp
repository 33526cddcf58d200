#include "core/session/queries/RunComparison.h"

namespace tilescope {

/// How many steps of `whole` come before the input of `part`, where `part` has just its last
/// passes.
static uint32_t stepsBefore(const Trace &whole, const Trace &part) {
  llvm::ArrayRef<PassSpec> all = whole.program.passes, last = part.program.passes;
  bool continues = part.steps.front().status == StepStatus::Ok &&
                   whole.program.source.bytes != part.program.source.bytes &&
                   all.take_back(last.size()) == last;
  return continues ? all.size() - last.size() : 0;
}

static bool differ(const Step &left, const Step &right) {
  if (left.status == StepStatus::Pending || right.status == StepStatus::Pending)
    return false;
  if (left.status != right.status || !left.ir != !right.ir)
    return true;
  return left.ir != right.ir && left.ir->text() != right.ir->text();
}

std::vector<StepPair> compareRuns(const Trace &left, const Trace &right) {
  std::vector<StepPair> pairs;
  if (left.steps.empty() || right.steps.empty())
    return pairs;
  uint32_t l = stepsBefore(left, right), r = stepsBefore(right, left);
  for (uint32_t step = 0; step < l + r; ++step)
    pairs.push_back(l ? StepPair{step, std::nullopt} : StepPair{std::nullopt, step});
  pairs.push_back({l, r, differ(left.steps[l], right.steps[r])});

  // How far ahead in `trace`, after step `from`, a pass of this name is.
  auto distance = [](const Trace &trace, uint32_t from, const std::string &name) {
    auto ahead = llvm::ArrayRef(trace.steps).drop_front(from + 1);
    const Step *found = llvm::find_if(ahead, [&](const Step &step) { return step.name == name; });
    return found == ahead.end() ? SIZE_MAX : found - ahead.begin();
  };
  while (l + 1 < left.steps.size() || r + 1 < right.steps.size()) {
    bool takeLeft = l + 1 < left.steps.size(), takeRight = r + 1 < right.steps.size();
    if (takeLeft && takeRight) {
      size_t inRight = distance(right, r, left.steps[l + 1].name),
             inLeft = distance(left, l, right.steps[r + 1].name);
      takeLeft = inLeft <= inRight;
      takeRight = inRight <= inLeft;
    }
    StepPair &pair = pairs.emplace_back();
    if (takeLeft)
      pair.left = ++l;
    if (takeRight)
      pair.right = ++r;
    pair.differs = differ(left.steps[l], right.steps[r]);
  }
  return pairs;
}

} // namespace tilescope
