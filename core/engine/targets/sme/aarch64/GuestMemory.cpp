#include "core/engine/targets/sme/aarch64/GuestMemory.h"

namespace tilescope::aarch64 {

// A block of the heap holds 2^class bytes. Its first word links it into its class's free list, and
// the two words before the address that is handed out are the block's start and its class.
//
// Those that start with `__arm_sc_` may be called in streaming mode, which has no NEON.
const char *const memoryRoutines = R"(
function malloc
  mov x1, x0
  mov x0, #64
function aligned_alloc
  mov x17, #SHARED
  ldr x2, [x17, #HEAP + FRESH_BYTE]
// x0 is the alignment, x1 the size, and x2 the byte to fill it with, or negative.
allocate:
  mov x17, #SHARED
  add x17, x17, #HEAP
  mov x3, #64
  cmp x0, x3
  csel x0, x0, x3, hi
  orr x3, x0, x1
  lsr x3, x3, #48
  cbnz x3, 3f
  add x3, x0, x1
  sub x3, x3, #1
  clz x3, x3
  mov x4, #64
  sub x4, x4, x3                // the class
  add x5, x17, #FREE_LISTS
  ldr x6, [x5, x4, lsl #3]      // the block
  cbz x6, 1f
  ldr x7, [x6]
  str x7, [x5, x4, lsl #3]
  b 2f
1:
  ldp x6, x7, [x17, #NEXT]
  mov x3, #1
  lsl x3, x3, x4
  add x3, x3, x6
  add x3, x3, #320              // keeps large blocks out of each other's cache sets
  cmp x3, x7
  b.hi 3f
  str x3, [x17, #NEXT]
2:
  add x3, x6, x0
  neg x0, x0
  and x0, x3, x0
  stp x6, x4, [x0, #-16]
  mov x3, x1
  mov x1, x2
  mov x2, x3
  tbz x1, #63, fill
  ret
3:
  b tilescope_out_of_memory

function calloc
  umulh x3, x0, x1
  cbnz x3, 3b
  mul x1, x0, x1
  mov x0, #64
  mov x2, #0
  b allocate

// Memory that is not the heap's, or that is free already, is left alone.
function free
  mov x17, #SHARED
  add x17, x17, #HEAP
  ldp x1, x2, [x17, #START]
  cmp x0, x1
  ccmp x0, x2, #2, hi
  b.hs 1f
  ldp x6, x4, [x0, #-16]
  cmp x6, x1
  ccmp x6, x0, #2, hs
  b.hs 1f
  str xzr, [x0, #-16]
  and x4, x4, #63
  add x5, x17, #FREE_LISTS
  ldr x7, [x5, x4, lsl #3]
  str x7, [x6]
  str x6, [x5, x4, lsl #3]
1:
  ret

function memcpy
function memmove
function __arm_sc_memcpy
function __arm_sc_memmove
  mov x3, x0
  sub x4, x0, x1
  cmp x4, x2
  b.lo 3f                       // it starts within the source, so it goes backward
1:
  cmp x2, #16
  b.lo 2f
  ldp x4, x5, [x1], #16
  stp x4, x5, [x3], #16
  sub x2, x2, #16
  b 1b
2:
  cbz x2, 4f
  ldrb w4, [x1], #1
  strb w4, [x3], #1
  sub x2, x2, #1
  b 2b
3:
  sub x2, x2, #1
  ldrb w4, [x1, x2]
  strb w4, [x0, x2]
  cbnz x2, 3b
4:
  ret

function memset
function __arm_sc_memset
fill:
  mov x3, x0
  and x1, x1, #0xff
  mov x4, #0x0101010101010101
  mul x1, x1, x4
1:
  cmp x2, #16
  b.lo 2f
  stp x1, x1, [x3], #16
  sub x2, x2, #16
  b 1b
2:
  cbz x2, 3f
  strb w1, [x3], #1
  sub x2, x2, #1
  b 2b
3:
  ret
)";

} // namespace tilescope::aarch64
