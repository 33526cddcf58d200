#include "viz/results/ResultsPicture.h"

namespace tilescope::viz {
namespace {

/// The comparison of an output that can be shown element by element, or null.
const Comparison *comparisonOf(const ExecuteRequest::Answer &answer, size_t output) {
  bool compared = answer.verdict && output < answer.verdict->comparisons.size() &&
                  answer.verdict->comparisons[output].misfit.empty();
  return compared ? &answer.verdict->comparisons[output] : nullptr;
}

std::vector<NamedLayout> layoutsOfOutput(const ExecuteRequest::Answer &answer, size_t output) {
  return output < answer.figures.size() ? layoutsOf(answer.figures[output])
                                        : std::vector<NamedLayout>();
}

} // namespace

std::vector<NamedLayout> layoutsOf(llvm::ArrayRef<Figure> figures) {
  std::vector<NamedLayout> layouts;
  for (const Figure &figure : figures) {
    std::optional<std::unique_ptr<Picture>> picture = llvm::expectedToOptional(makePicture(figure));
    std::optional<Layout> layout =
        picture ? (*picture)->layout((*picture)->initialView()) : std::nullopt;
    if (layout &&
        llvm::none_of(layouts, [&](const NamedLayout &known) { return known.layout == *layout; }))
      layouts.push_back({figure.title, std::move(*layout)});
  }
  return layouts;
}

std::unique_ptr<Picture> outputPicture(const ExecuteRequest::Answer &answer, size_t output) {
  const Comparison *comparison = comparisonOf(answer, output);
  if (!comparison)
    return tensorPicture(answer.execution.outputs[output]);
  return tensorPicture(answer.execution.outputs[output], layoutsOfOutput(answer, output),
                       answer.reference->outputs[output].tensor, *comparison,
                       answer.verdict->kind == VerdictKind::Edge);
}

size_t mostTellingOutput(const ExecuteRequest::Answer &answer) {
  llvm::ArrayRef<NamedTensor> outputs = answer.execution.outputs;
  for (size_t output = 0;
       answer.verdict && output < std::min(outputs.size(), answer.verdict->comparisons.size());
       ++output)
    if (answer.verdict->comparisons[output].wrong)
      return output;
  for (auto [index, output] : llvm::enumerate(outputs))
    if (index < answer.execution.resultCount ||
        !llvm::is_contained(answer.experiment.data.inputs, output.tensor))
      return index;
  return 0;
}

std::string whereErrorsLie(const ExecuteRequest::Answer &answer, size_t output) {
  const Comparison *comparison =
      output < answer.execution.outputs.size() ? comparisonOf(answer, output) : nullptr;
  if (!comparison)
    return "";
  std::vector<PlacedLayout> ranked = rankLayouts(
      layoutsOfOutput(answer, output), answer.execution.outputs[output].tensor, *comparison);
  return ranked.empty() || ranked.front().places.text.empty()
             ? ""
             : formatText("{0} ({1})", ranked.front().places.text, ranked.front().title);
}

} // namespace tilescope::viz
