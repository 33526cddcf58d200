#include "core/engine/check/Narrowing.h"

#include "core/engine/check/StepCheck.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Moment.h"

namespace tilescope {
namespace {

struct Narrower {
  Verdict verdictAt(const StepRef &moment) {
    Verdict verdict;
    if (auto module = llvm::expectedToOptional(moduleAt(replay, moment)))
      verdict = StepCheck(subject, **module).judgement("the run of step " + moment.text()).verdict;
    verdict.step = moment;
    verdict.comparisons.clear();
    return verdict;
  }

  /// Halves the children that may be at fault, going round those whose IR does not run.
  std::optional<Culprit> bisect(llvm::ArrayRef<const Child *> children) {
    constexpr int failureLimit = 12;
    std::optional<Culprit> culprit;
    auto open = llvm::to_vector(llvm::seq(children.size()));
    size_t firstSuspect = 0, found = 0;
    for (int failures = 0; !open.empty() && failures < failureLimit;) {
      // After a failure, the next try is somewhere else: such stretches tend to be long.
      constexpr std::array<double, 6> places{0.5, 0.999, 0.25, 0.75, 0, 0.6};
      auto *tried =
          open.begin() + static_cast<size_t>(open.size() * places[failures % places.size()]);
      const Child &child = *children[*tried];
      Verdict verdict = verdictAt({step, child.path});
      if (verdict.kind >= kind) {
        culprit =
            Culprit{std::move(verdict), child.name, child.op.file.empty() ? child.op.line : 0};
        found = *tried;
        open.erase(tried, open.end());
      } else if (verdict.kind != VerdictKind::NotRun) {
        firstSuspect = *tried + 1;
        open.erase(open.begin(), tried + 1);
      } else {
        open.erase(tried);
        ++failures;
      }
    }
    if (culprit && firstSuspect < found)
      culprit->earliest = StepRef{step, children[firstSuspect]->path};
    // A pass can also change the IR between its rewrites, and then no child is to blame.
    if (culprit && !culprit->earliest && verdictAt(culprit->verdict.step.before()).kind >= kind)
      return std::nullopt;
    return culprit;
  }

  Replay &replay;
  Subject &subject;
  uint32_t step;
  VerdictKind kind;
};

} // namespace

std::optional<Culprit> findCulprit(Replay &replay, Subject &subject, uint32_t step,
                                   VerdictKind kind) {
  std::optional<InsideRequest::Answer> inside =
      llvm::expectedToOptional(listChildren(replay, {step}));
  std::optional<Culprit> culprit;
  for (std::vector<uint32_t> parent; inside; parent = culprit->verdict.step.children) {
    std::vector<const Child *> children;
    for (const Child &child : inside->children)
      if (!child.undone && llvm::ArrayRef(child.path).drop_back() == llvm::ArrayRef(parent))
        children.push_back(&child);
    std::optional<Culprit> found = Narrower{replay, subject, step, kind}.bisect(children);
    if (!found)
      break;
    culprit = std::move(found);
    if (culprit->earliest)
      break;
  }
  return culprit;
}

} // namespace tilescope
