#pragma once

#include <dlfcn.h>

/// Defines `name` under the mangled `symbol` of a function of libMLIR, whose place it takes.
/// `nameReal()` gives the original.
#define TILESCOPE_STAND_IN(symbol, Result, name, ...)                                              \
  Result name(__VA_ARGS__) asm(symbol);                                                            \
  static auto *name##Real() {                                                                      \
    static auto *function = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, symbol));         \
    return function;                                                                               \
  }                                                                                                \
  Result name(__VA_ARGS__)
