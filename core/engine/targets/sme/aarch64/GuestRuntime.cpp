#include "core/engine/targets/sme/aarch64/GuestRuntime.h"

#include "core/engine/targets/sme/aarch64/GuestMemory.h"

#include "llvm/Support/raw_ostream.h"

#include <cstddef>

namespace tilescope::aarch64 {

constexpr const char *serving = R"(
  .arch armv8-a+sve+sme
  .text
  .macro function name
  .globl \name
\name:
  .endm
  .macro system number
  mov x8, #\number
  svc #0
  .endm

function tilescope_boot
  mov x0, #SHARED
  ldr x1, =BYTES
  mov x2, #3                    // read and write
  mov x3, #0x11                 // shared and fixed
  mov x4, #MEMORY
  mov x5, #0
  system 222                    // mmap
  mov x9, x0
  add x0, x9, #CODE
  mov x1, #CODE_BYTES
  mov x2, #5                    // read and execute
  system 226                    // mprotect
  ldp x0, x1, [x9, #STACK]
  mov sp, x0
  br x1
  .ltorg
function tilescope_boot_end

function tilescope_serve
  mov x16, #0
  bl forward
  ldr x16, [x17, #FUNCTION]
  str xzr, [x17, #WAITED]
  isb
  mrs x19, cntvct_el0
  blr x16
  isb
  mrs x9, cntvct_el0
  sub x9, x9, x19
  mrs x10, cntfrq_el0
  mov x17, #SHARED
  stp x9, x10, [x17, #TICKS]
  b tilescope_serve

function tilescope_imports
  .rept IMPORTS
  adr x16, .
  b forward
  .endr

// Hands the argument registers to the host, and returns with the ones that it leaves.
forward:
  mov x17, #SHARED
  stp x0, x1, [x17]
  stp x2, x3, [x17, #16]
  stp x4, x5, [x17, #32]
  stp x6, x7, [x17, #48]
  stp d0, d1, [x17, #FLOATS]
  stp d2, d3, [x17, #FLOATS + 16]
  stp d4, d5, [x17, #FLOATS + 32]
  stp d6, d7, [x17, #FLOATS + 48]
  mov x9, sp
  stp x16, x9, [x17, #IMPORT]
  isb
  mrs x9, cntvct_el0
  add x1, x17, #SCRATCH
  mov x2, #1
  mov x0, #SOCKET
  system 64                     // write
  mov x0, #SOCKET
  system 63                     // read
  cmp x0, #1
  b.ne 1f
  isb
  mrs x10, cntvct_el0
  sub x10, x10, x9
  ldr x9, [x17, #WAITED]
  add x9, x9, x10
  str x9, [x17, #WAITED]
  ldp x0, x1, [x17]
  ldr d0, [x17, #FLOATS]
  ret
1:
  mov x0, #0
  system 94                     // exit_group

// Each takes a length in bits, and returns the one that the machine chose.
  .macro set_length option
  lsr w1, w0, #3
  mov x0, #\option
  mov x2, #0
  mov x3, #0
  mov x4, #0
  system 167                    // prctl
  ubfiz x0, x0, #3, #16
  .endm
function tilescope_set_both_lengths
  mov x9, x0
  set_length 50                 // PR_SVE_SET_VL
  mov x0, x9
function tilescope_set_streaming_length
  set_length 63                 // PR_SME_SET_VL
  ret
function tilescope_set_plain_length
  set_length 50
  ret
)";

/// By the procedure call standard, those that start with `__arm_` work in either mode, and keep
/// nearly every register.
constexpr const char *supportRoutines = R"(
  // A TPIDR2 block has the address of a buffer, then how many rows of ZA it holds.
  .macro each_row instruction, block
  ldrh w17, [\block, #8]
  ldr x16, [\block]
  cbz x16, 2f
  str x12, [sp, #-16]!
  mov w12, #0
1:
  cmp w12, w17
  b.hs 3f
  \instruction za[w12, 0], [x16]
  addsvl x16, x16, #1
  add w12, w12, #1
  b 1b
3:
  ldr x12, [sp], #16
2:
  .endm

function __arm_tpidr2_save
  mrs x16, tpidr2_el0
  cbz x16, 2f
  each_row str, x16
  ret

function __arm_tpidr2_restore
  each_row ldr, x0
  ret

function __arm_za_disable
  str x30, [sp, #-16]!
  bl __arm_tpidr2_save
  ldr x30, [sp], #16
  msr tpidr2_el0, xzr
  smstop za
  ret

function __arm_sme_state
  mrs x0, svcr
  orr x0, x0, #0xc000000000000000
  mrs x1, tpidr2_el0
  ret

// Only an unwinder reads the result, and there is none.
function __arm_get_current_vg
  mov x0, #0
  ret
)";

std::string guestRuntime(uint64_t bytes) {
  const std::pair<const char *, uint64_t> constants[] = {{"SHARED", sharedAddress},
                                                         {"BYTES", bytes},
                                                         {"CODE", mailboxBytes},
                                                         {"CODE_BYTES", codeBytes},
                                                         {"MEMORY", memoryDescriptor},
                                                         {"SOCKET", socketDescriptor},
                                                         {"IMPORTS", importLimit},
                                                         {"FLOATS", offsetof(Mailbox, floats)},
                                                         {"IMPORT", offsetof(Mailbox, import)},
                                                         {"STACK", offsetof(Mailbox, stack)},
                                                         {"FUNCTION", offsetof(Mailbox, function)},
                                                         {"TICKS", offsetof(Mailbox, ticks)},
                                                         {"WAITED", offsetof(Mailbox, waitedTicks)},
                                                         {"SCRATCH", offsetof(Mailbox, scratch)},
                                                         {"HEAP", offsetof(Mailbox, heap)},
                                                         {"START", offsetof(Heap, start)},
                                                         {"NEXT", offsetof(Heap, next)},
                                                         {"FRESH_BYTE", offsetof(Heap, freshByte)},
                                                         {"FREE_LISTS", offsetof(Heap, freeLists)}};
  std::string text;
  for (auto [name, value] : constants)
    llvm::raw_string_ostream(text) << ".set " << name << ", " << value << "\n";
  return text + serving + supportRoutines + memoryRoutines;
}

} // namespace tilescope::aarch64
