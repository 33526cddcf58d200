// Findings as the reducer takes them.
#pragma once

#include "core/model/Complaint.h"
#include "core/model/Conflict.h"
#include "core/numerics/CheckReport.h"
#include "core/protocol/requests/WhyRequest.h"

namespace tilescope {

/// For the pass that broke the pipeline, unless a lit test expects that or trust would mend it.
/// `fault` may be null.
std::optional<Complaint> complaintOfBreak(const Trace &trace, const FaultRequest::Answer *fault);

/// For a diagnostic of a pass that did not break.
std::optional<Complaint> complaintOf(const Diagnostic &diagnostic, uint32_t step);

/// For a step that a check found wrong or on the edge.
std::optional<Complaint> complaintOf(const CheckReport &check, uint32_t step);

Complaint complaintOf(const Hazard &hazard, uint32_t step);
Complaint complaintOf(const Conflict &conflict, uint32_t step);
Complaint complaintOfUnlowered(const OpMention &op, uint32_t step);

} // namespace tilescope
