// The order in which Why says what it knows: what the user most likely came for is first.
#pragma once

#include "core/protocol/requests/CausesRequest.h"
#include "core/protocol/requests/WhyRequest.h"

namespace tilescope {

/// Covers all that `whyRequest` can be asked about up to `step`.
CausesRequest causesRequest(const Trace &trace, uint32_t step);

/// The causes that stand after `step`: its own, and then those of earlier steps. At the input, they
/// are those that the whole pipeline ends with. A `line` other than 0 keeps those that speak of it.
std::vector<const RootCause *> causesAt(const CausesRequest::Answer &found, uint32_t step,
                                        uint32_t line = 0);

/// The reason that a pattern gave in `step`, or else the most useful of any step.
const Attempt &mostTelling(const TriedOp &op, uint32_t step);

/// Tiling makes many ops of one source line, so those that would read alike are listed once.
struct OpGroup {
  const TriedOp *first;
  size_t count = 1;
};

struct OpOutline {
  std::vector<OpGroup> groups;
  /// How many are left out as bystanders.
  size_t bystanders = 0;
  /// Whether the first op has more to tell of the step than the causes do.
  bool beforeCauses = false;
};

/// Leaves out the ops that `causes` speak of, and bystanders unless they are asked for.
OpOutline outlineOps(llvm::ArrayRef<TriedOp> ops, llvm::ArrayRef<const RootCause *> causes,
                     uint32_t step, bool withBystanders = false);

/// "12 constants, yields and the like".
std::string describeBystanders(size_t count);

} // namespace tilescope
