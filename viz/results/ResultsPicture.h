#pragma once

#include "core/protocol/requests/ExecuteRequest.h"
#include "viz/results/TensorPicture.h"

namespace tilescope::viz {

/// The layouts of those of `figures` that have one.
std::vector<NamedLayout> layoutsOf(llvm::ArrayRef<Figure> figures);

/// One output of a run, against the input's where it was compared.
std::unique_ptr<Picture> outputPicture(const ExecuteRequest::Answer &answer, size_t output);

/// The output to show first: a wrong one, else the first that is not just an unchanged argument.
size_t mostTellingOutput(const ExecuteRequest::Answer &answer);

/// "All are in subgroups 1 and 2 (Layout of %5 at step 0)", or empty.
std::string whereErrorsLie(const ExecuteRequest::Answer &answer, size_t output);

} // namespace tilescope::viz
