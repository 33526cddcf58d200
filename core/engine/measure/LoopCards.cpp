#include "core/engine/measure/LoopCards.h"

#include "core/engine/measure/Profiling.h"
#include "core/engine/trace/Fingerprint.h"
#include "core/model/figures/LoopFigure.h"

namespace tilescope {

std::string whyNoLoopCard(llvm::StringRef plainOp) {
  return formatText(
      "This loop has no machine code of the schedule's yet, since its {0} is not lowered.",
      plainOp);
}

static void fillIn(LoopFigure &figure, const Listing &listing) {
  figure.machine = listing.machine;
  uint32_t first = *llvm::min_element(figure.branchLines),
           last = listing.endOfOp(*llvm::max_element(figure.branchLines));
  auto isInside = [&](uint32_t line) { return line >= first && line <= last; };
  auto found = llvm::find_if(listing.loops, [&](const LoopFacts &loop) {
    return llvm::is_contained(figure.branchLines, loop.place.printedLine);
  });
  figure.unrolled = found == listing.loops.end();
  if (figure.unrolled)
    found = llvm::find_if(listing.loops, [&](const LoopFacts &loop) {
      return loop.innermost && isInside(loop.multiplyLine);
    });
  // What the step has left may have become a loop of its own inside this one.
  auto plain = llvm::find_if(listing.loops, [&](const LoopFacts &loop) {
    return !loop.plainOp.empty() && isInside(loop.place.printedLine);
  });
  if (listing.printedLines.empty())
    figure.whyNone = "This loop runs on a device, whose machine code Tilescope does not read.";
  else if (plain != listing.loops.end())
    figure.whyNone = whyNoLoopCard(plain->plainOp);
  else if (found == listing.loops.end())
    figure.whyNone = "The machine code has no such loop: LLVM has unrolled or replaced it.";
  else
    figure.facts = *found;
}

static bool isLoop(const Figure &figure) { return figure.kind == LoopFigure::kind; }

void dropCostlyLoops(mlir::ModuleOp module, std::vector<Figure> &figures, bool ofSelection) {
  size_t manyOps = ofSelection ? 20000 : 2000;
  if (!figures.empty() && (!needsCode(figures.front()) || Fingerprint(module).ops > manyOps))
    std::erase_if(figures, ofSelection ? needsCode : isLoop);
}

void completeLoopFigures(Replay &replay, const StepRef &step, std::vector<Figure> &figures) {
  if (llvm::none_of(figures, needsCode))
    return;
  llvm::Expected<Listing> listing = listCode(replay, {step});
  std::string problem = listing ? "" : toString(listing.takeError());
  for (Figure &figure : llvm::make_filter_range(figures, needsCode)) {
    auto loop = decode<LoopFigure>(figure.data);
    if (problem.empty())
      fillIn(loop, *listing);
    else
      loop.whyNone = "The counts come from the machine code, but " + problem + ".";
    figure.data = encode(loop);
  }
}

} // namespace tilescope
