#pragma once

namespace tilescope::aarch64 {

/// Assembly for `malloc`, `memcpy` and their kin. They run in the guest, so that a timed call need
/// not wait for the host. It uses the macros and constants of `guestRuntime`.
extern const char *const memoryRoutines;

} // namespace tilescope::aarch64
