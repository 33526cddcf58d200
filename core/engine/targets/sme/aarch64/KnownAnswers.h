// Released versions of QEMU get some SME instructions wrong, so none is trusted with one before it
// has given a known answer.
#pragma once

#include "core/engine/targets/sme/aarch64/Guest.h"
#include "core/engine/targets/sme/aarch64/Requirements.h"

namespace tilescope::aarch64 {

/// QEMU, up to 10.2 at least, does not zero the inactive lanes at the end of a vertical slice that
/// it loads. So this puts a load with no active lane, which it gets right, before each such load.
/// On hardware that would change nothing.
void clearColumnsBeforeLoads(llvm::Module &module);

/// Assembly with a test function for each instruction, as `clearColumnsBeforeLoads` leaves it or
/// not.
std::string knownAnswerTests(llvm::ArrayRef<SmeInstruction> instructions, bool clearsColumns);

/// Runs those functions under uneven predicates, at the guest's present length of `vectorBytes`.
/// The error completes "QEMU ...", and names the first instruction that is missing or wrong.
llvm::Error checkKnownAnswers(Guest &guest, llvm::ArrayRef<SmeInstruction> instructions,
                              int64_t vectorBytes);

} // namespace tilescope::aarch64
