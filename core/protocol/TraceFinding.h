// The data of a finding, as a record of the trace file holds it.
#pragma once

#include "core/protocol/Json.h"

namespace tilescope {

/// All but the elements of the arguments.
llvm::json::Object findingFields(const FailingData &finding);
/// The elements, one argument after the other.
std::string findingBytes(const FailingData &finding);

/// Empty unless `fields` describe sound arguments of `size` bytes in all. Only then does it call
/// `bytes`.
std::optional<FailingData> readFinding(const llvm::json::Object &fields, uint64_t size,
                                       llvm::function_ref<std::string()> bytes);

} // namespace tilescope
