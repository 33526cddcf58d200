#pragma once

#include "core/model/Conversion.h"
#include "viz/Picture.h"

namespace tilescope::viz {

struct ConversionsChart {
  /// A hit's index is a step's number, and for a conversion also its place in that step's list.
  enum Part : uint8_t { StepRow, ConversionRow };

  /// Not empty.
  std::vector<ConversionsAtStep> steps;
  /// The step whose conversions are listed, or else the last one before it, or else the first.
  uint32_t chosen = 0;

  const ConversionsAtStep &listed() const;
  /// The first step, and those at which the conversions change.
  std::vector<const ConversionsAtStep *> changes() const;
  /// `step 14 (tritongpu-coalesce)`.
  std::string makerOf(const Conversion &conversion) const;
};

int64_t bytesOf(const ConversionsAtStep &step);

std::unique_ptr<Picture> conversionsPicture(ConversionsChart chart);

} // namespace tilescope::viz
