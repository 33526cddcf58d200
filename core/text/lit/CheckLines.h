#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <string>

namespace tilescope {

enum class CheckStrictness : uint8_t {
  /// Each line must hold its pattern, as in a test written by hand.
  Usual,
  /// Nothing may stand before or after a pattern, or between functions.
  Whole,
};

/// FileCheck directives that match printed IR line by line:
///
///     // CHECK-LABEL: func.func @f(
///     // CHECK-SAME:      %[[ARG0:[a-z0-9_]+]]: f32) -> f32 {
///     // CHECK-NEXT:    return %[[ARG0]] : f32
///
/// The names of values, blocks and aliases are captured, so any other naming matches too.
std::string writeCheckLines(llvm::StringRef ir, llvm::StringRef prefix, CheckStrictness strictness);

/// A directive for each of the errors in what an opt tool has printed, without their positions.
std::string writeErrorChecks(llvm::StringRef diagnostics, llvm::StringRef prefix);

} // namespace tilescope
