#include "core/model/Profile.h"

#include "core/base/Error.h"

namespace tilescope {

uint32_t Listing::endOfOp(uint32_t printedLine) const {
  auto found = llvm::find_if(extents, [&](auto extent) { return extent.first == printedLine; });
  return found == extents.end() ? printedLine : found->second;
}

const LoopFacts *Profile::hotLoop() const {
  auto found = llvm::find_if(code.loops, [](const LoopFacts &loop) { return loop.operations > 0; });
  return found == code.loops.end() || !found->plainOp.empty() ? nullptr : &*found;
}

static double shareOfMoving(llvm::ArrayRef<SpeedFinding> findings) {
  double share = 0;
  for (const SpeedFinding &finding : findings)
    share += finding.movesData() ? finding.share : 0;
  return share;
}

std::string Profile::reason() const {
  if (!findings.empty())
    return findings.front().movesData() ? percentText(shareOfMoving(findings)) + " in copies"
                                        : findings.front().title;
  const LoopFacts *loop = hotLoop();
  if (!loop || !samples || !loop->multiplies)
    return "";
  return countOf(loop->multiplies, "multiply", "multiplies") + " for " +
         countOf(loop->loads, "load");
}

std::string Profile::headline() const {
  if (!samples)
    return "";
  if (findings.empty())
    return "None of the known causes of slowness was found.";
  const SpeedFinding &first = findings.front();
  if (!first.movesData())
    return formatText("{0} of the time: {1}.", percentText(first.share), first.title);
  const LoopFacts *loop = hotLoop();
  auto blamesLoop = [&](const SpeedFinding &finding) {
    return !finding.movesData() && finding.kind != "allocation";
  };
  bool clean = loop && loop->multiplies && !loop->stores && loop->faults.empty() && llvm::none_of(findings, blamesLoop);
  return formatText(clean ? "The inner loop is clean, but {0} of the time goes to copies, pads and "
                            "transposes around it."
                          : "{0} of the time goes to copies, pads and transposes.",
                    percentText(shareOfMoving(findings)));
}

std::string percentText(double share) {
  if (share < 0.0005)
    return "<0.1%";
  return formatText(share < 0.0095 ? "{0:F1}%" : "{0:F0}%", 100 * share);
}

std::string countOf(uint64_t count, llvm::StringRef noun, llvm::StringRef plural) {
  std::string several = plural.empty() ? noun.str() + "s" : plural.str();
  return formatText("{0} {1}", count, count == 1 ? noun.str() : several);
}

} // namespace tilescope
