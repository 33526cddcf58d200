#pragma once

#include "core/model/Program.h"

namespace tilescope {

/// What a RUN line asks of an opt tool.
struct OptInvocation {
  std::vector<PassSpec> passes;
  Dialects dialects;
  /// The user's own tool. Where empty, it is `mlir-opt`, or `tilescope-opt` if a pass is ours.
  std::string tool;
  /// Further flags, unquoted, such as `--verify-diagnostics`.
  std::vector<std::string> flags;
};

/// A line, with its newline, that runs the tool on the test's own file:
///
///     // RUN: mlir-opt %s --pass-pipeline='builtin.module(cse)' | FileCheck %s
///
/// All of `invocation` is quoted against both lit's substitutions and the shell. `rest`, here
/// `| FileCheck %s`, follows as it is.
std::string writeRunLine(const OptInvocation &invocation, llvm::StringRef rest = {});

} // namespace tilescope
