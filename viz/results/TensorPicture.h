#pragma once

#include "core/numerics/ErrorPlaces.h"
#include "viz/Picture.h"

namespace tilescope::viz {

struct NamedLayout {
  std::string title;
  Layout layout;
};

struct PlacedLayout : NamedLayout {
  ErrorPlaces places;
};

/// Those that fit the tensor, the one that explains its errors best first.
std::vector<PlacedLayout> rankLayouts(llvm::ArrayRef<NamedLayout> layouts, const Tensor &tensor,
                                      const Comparison &comparison);

/// A heat map above a table of numbers. With `expected`, that and the errors stand beside it, under
/// the layout that explains them best. Without, the value as its layout arranges it does. With
/// `edge` the errors are amber.
std::unique_ptr<Picture> tensorPicture(NamedTensor value, std::vector<NamedLayout> layouts = {},
                                       std::optional<Tensor> expected = {},
                                       Comparison comparison = {}, bool edge = false);

} // namespace tilescope::viz
