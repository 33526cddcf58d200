#pragma once

#include "core/model/requests/RunRequest.h"
#include "viz/Picture.h"

namespace tilescope::viz {

struct NamedLayout {
  std::string title;
  Layout layout;
};

/// The layouts of those of `figures` that have one.
std::vector<NamedLayout> layoutsOf(llvm::ArrayRef<Figure> figures);

/// One output of a run as a heat map above a table of its numbers. Where it was compared, the
/// input's version and the errors stand beside it, under the layout that explains them best.
std::unique_ptr<Picture> outputPicture(const RunRequest::Answer &answer, size_t output);

/// A value's contents, in its own shape and as its layout arranges them.
std::unique_ptr<Picture> valuePicture(NamedTensor value, std::vector<NamedLayout> layouts = {});

/// The output to show first: a wrong one, else the first that is not just an unchanged argument.
size_t mostTellingOutput(const RunRequest::Answer &answer);

/// "All are in subgroups 1 and 2 (Layout of %5 at step 0)", or empty.
std::string whereErrorsLie(const RunRequest::Answer &answer, size_t output);

} // namespace tilescope::viz
