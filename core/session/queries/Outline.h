// Ops by kind, counted along the pipeline. It reads text alone, so it also serves logs.
#pragma once

#include "core/session/queries/Search.h"

namespace tilescope {

/// Calls `visit` with the name and the line of each op within the functions called `function`,
/// which has its `@`; or within all of `text` where that is empty.
void forEachOp(llvm::StringRef text, llvm::StringRef function,
               llvm::function_ref<void(llvm::StringRef name, uint32_t line)> visit);

/// One for each name of an op. It returns early with a part of them once `cancelled`.
std::vector<Lifetime> outlineOf(const StepTexts &texts, llvm::StringRef function,
                                const std::atomic<bool> &cancelled = false);

} // namespace tilescope
