// What emulated SME code calls. It follows the Arm Architecture Reference Manual with FPCR = 0.
// A tile is the address of its first row and the bytes from one row to the next, whether it lies
// in the ZA array or stands for an SSA value. A predicate has a byte for each lane.
#pragma once

#include <cstdint>

namespace tilescope::emulate::sme {

/// The most bytes that a vector has, and the distance between the rows of the emulated ZA array.
constexpr int64_t zaPitchBytes = 256;

enum class LaneType : int64_t { F16, BF16, F32, F64, S8, U8, S16, U16 };

/// The first row of this thread's ZA array.
char *zaArray();
/// A function with a new ZA starts on a zeroed array, and gives the caller's back when it returns.
void enterNewZa();
void leaveNewZa();
/// Zeroes the 64-bit tiles whose bits are set in `tiles`.
void zeroZa(int64_t tiles, int64_t vectorBytes);

/// Copies the active lanes. The others are not read, and become zero or stay as they are.
void copyLanes(char *to, int64_t toStepBytes, const char *from, int64_t fromStepBytes,
               const uint8_t *active, int64_t lanes, int64_t laneBytes, int64_t zeroInactive);

/// The same from memory into a slice of a tile, and back.
decltype(copyLanes) loadLanes, storeLanes;

/// The MOPA and MOPS instructions, on a tile of `size` rows and sources of `ways * size` lanes.
void outerProduct(char *tile, int64_t rowBytes, int64_t size, int64_t ways, int64_t subtract,
                  LaneType lhsType, LaneType rhsType, const void *lhs, const void *rhs,
                  const uint8_t *lhsActive, const uint8_t *rhsActive);

/// Ends the run: the program asked for a vector length that does not exist.
[[noreturn]] void refuseLength(int64_t bits);

} // namespace tilescope::emulate::sme
