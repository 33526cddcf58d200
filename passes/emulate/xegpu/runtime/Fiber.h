// Lanes meet at every collective op, millions of times a second, so each is a fiber on one host
// thread. `swapcontext` makes a system call for each switch; x86-64 therefore has its own.
#pragma once

#include <cstddef>
#include <cstdint>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace tilescope::simulator {

class Fiber {
public:
  /// The next switch to this fiber calls `entry`, which never returns, on the given stack.
  void start(char *stack, size_t bytes, void (*entry)());
  /// Saves the caller's state in this fiber, and goes on with `next`, which may be this one.
  void switchTo(Fiber &next);

private:
#ifdef __x86_64__
  [[gnu::naked, gnu::noinline]] static void swapStacks(void **save, void **resume);
  void *stackPointer = nullptr;
#else
  ucontext_t context;
#endif
};

#ifdef __x86_64__

inline void Fiber::swapStacks(void **, void **) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rdi); mov (%rsi), %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp;"
      // `ret` would be predicted to go where the last lane stopped, one op further on.
      "pop %rax; jmp *%rax");
}

inline void Fiber::start(char *stack, size_t bytes, void (*entry)()) {
  constexpr int savedRegisters = 6;
  auto *top = reinterpret_cast<uintptr_t *>(stack + bytes);
  top[-1] = 0; // The place of `entry`'s return address, which the ABI's alignment counts on.
  top[-2] = reinterpret_cast<uintptr_t>(entry);
  stackPointer = top - 2 - savedRegisters;
}

inline void Fiber::switchTo(Fiber &next) { swapStacks(&stackPointer, &next.stackPointer); }

#else

inline void Fiber::start(char *stack, size_t bytes, void (*entry)()) {
  getcontext(&context);
  context.uc_stack.ss_sp = stack;
  context.uc_stack.ss_size = bytes;
  context.uc_link = nullptr;
  makecontext(&context, entry, 0);
}

inline void Fiber::switchTo(Fiber &next) { swapcontext(&context, &next.context); }

#endif

} // namespace tilescope::simulator
