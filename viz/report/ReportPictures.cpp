#include "viz/report/ReportParts.h"
#include "viz/web/Recording.h"

namespace tilescope::viz {
namespace {

constexpr size_t figuresPerStep = 4, picturesInAll = 24;
/// The pictures after the first few get a part of the full budget.
constexpr size_t fullPictures = 2;
constexpr double laterShare = 0.1;

struct Candidate {
  const Figure *figure;
  /// The least comes first.
  std::tuple<bool, bool, size_t, int, size_t> rank;
};

std::vector<Candidate> candidatesOf(const Report &report) {
  std::vector<Candidate> candidates;
  // The more often a kind of figure has come, the less news is in the next.
  std::map<std::string, size_t> repeats;
  for (auto [step, facts] : llvm::enumerate(report.steps)) {
    bool opens = step == (report.headline ? report.headline->step : 0);
    for (auto [place, figure] :
         llvm::enumerate(llvm::ArrayRef(facts.figures).take_front(figuresPerStep))) {
      size_t staleness = repeats[figure.kind]++ / figuresPerStep + place;
      candidates.push_back({&figure,
                            {!(opens && place == 0), !opens && figure.interest != Interest::Problem,
                             staleness, -int(figure.interest), step}});
    }
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::rank);
  return candidates;
}

} // namespace

ReportPictures::ReportPictures(WebPage &page, const Report &report) {
  for (const Candidate &candidate : candidatesOf(report)) {
    const Figure &figure = *candidate.figure;
    if (stored.size() == picturesInAll)
      break;
    if (find(figure))
      continue;
    auto picture = llvm::expectedToOptional(makePicture(figure));
    if (!picture)
      continue;
    double share = stored.size() < fullPictures ? 1 : laterShare;
    stored[{figure.kind, figure.data}] = page.store([viewer = Viewer(std::move(*picture)), share] {
      return recordPicture(viewer, {fullBudget * share});
    });
  }
}

std::optional<size_t> ReportPictures::find(const Figure &figure) const {
  auto found = stored.find({figure.kind, figure.data});
  return found == stored.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tilescope::viz
