#include "core/base/Error.h"
#include "core/numerics/ProfileText.h"
#include "viz/course/CourseParts.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::viz {

static void writeShare(WebPage &page, Tone tone, double share, llvm::StringRef title) {
  page.out() << formatText("<p class='share {0}' style=--share:{1:F3}>", classOf(tone), share);
  page.element("b", percentText(share));
  page.element("span", title);
  page.out() << "</p>";
}

static void writeHotLoop(WebPage &page, const Profile &profile) {
  const LoopFacts *loop = profile.hotLoop();
  if (!loop)
    return;
  page.element("h3", profile.samples ? "Each turn of the hot loop"
                                     : "Each turn of the loop that multiplies most");
  page.out() << "<div class=counts>";
  for (auto [count, noun] : countsOf(*loop))
    page.out() << "<p><b>" << count << "</b>" << noun << "</p>";
  page.out() << "</div>";
  page.element("p class=muted", llvm::join(remarksOn(*loop, profile.code.machine), " "));
}

void writeProfile(WebPage &page, const ProfileRequest::Answer &answer) {
  constexpr size_t mostOps = 5;
  constexpr double leastShare = 0.01;
  const Profile &profile = answer.profile;
  page.element("h4", speedText(answer));
  if (profile.seconds)
    page.element("p class=muted", formatText("Measured on the machine that wrote this page ({0}).",
                                             profile.code.machine));
  page.element("p class=muted", plainLoopsText(profile));
  if (profile.findings.empty() && profile.samples)
    page.element("p", profile.headline());
  for (const SpeedFinding &finding : profile.findings) {
    writeShare(page, Tone::Warning, finding.share, finding.title);
    if (&finding != profile.firstToMend())
      continue;
    page.element("p", finding.message);
    page.box(Tone::Good, finding.cure);
  }
  writeHotLoop(page, profile);
  page.element("h3", profile.ops.empty() ? "" : "Ops");
  for (const OpShare &op : llvm::ArrayRef(profile.ops).take_front(mostOps))
    if (op.share >= leastShare)
      writeShare(page, Tone::Accent, op.share, op.place.op);
}

} // namespace tilescope::viz
