#include "core/model/Profile.h"

#include "core/base/Error.h"

#include <map>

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

static bool blamesKernel(const SpeedFinding &finding) {
  return !finding.movesData() && finding.kind != "allocation";
}

const SpeedFinding *Profile::firstToMend() const {
  constexpr double large = 0.2;
  if (findings.empty())
    return nullptr;
  auto ofKernel = llvm::find_if(findings, blamesKernel);
  bool outweighs =
      findings.front().movesData() && ofKernel != findings.end() && ofKernel->share >= large;
  return outweighs ? &*ofKernel : &findings.front();
}

std::vector<LineShare> Profile::lineShares() const {
  std::map<uint32_t, double> byLine;
  for (const OpShare &op : ops)
    if (op.place.line && op.share > 0)
      byLine[op.place.line] += op.share;
  std::vector<LineShare> lines;
  for (auto [line, share] : byLine)
    lines.push_back({line, share});
  std::ranges::stable_sort(lines, std::greater(), &LineShare::share);
  return lines;
}

std::string Profile::reason() const {
  if (const SpeedFinding *first = firstToMend())
    return first->movesData() ? percentText(shareOfMoving(findings)) + " in copies" : first->title;
  const LoopFacts *loop = hotLoop();
  if (!loop || !samples || !loop->multiplies)
    return "";
  return countOf(loop->multiplies, "multiply", "multiplies") + " for " +
         countOf(loop->loads, "load");
}

std::string Profile::headline() const {
  if (!samples)
    return "";
  const SpeedFinding *first = firstToMend();
  if (!first)
    return "None of the known causes of slowness was found in the code. Cache misses were not "
           "counted; traffic counts them.";
  std::string moving;
  if (double share = shareOfMoving(findings); share > 0)
    moving = percentText(share) + " of the time goes to copies, pads and transposes";
  if (!first->movesData())
    return formatText("{0} of the time: {1}.{2}", percentText(first->share), first->title,
                      moving.empty() ? "" : " Another " + moving + ".");
  const LoopFacts *loop = hotLoop();
  bool clean = loop && loop->innermost && loop->multiplies && !loop->stores && !loop->calls &&
               loop->faults.empty() && llvm::none_of(findings, blamesKernel);
  return clean ? "The inner loop is clean, but " + moving + " around it." : moving + ".";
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
