#pragma once

namespace tilescope::test {

/// Stock passes that take linalg on tensors, as model importers write it, to the LLVM dialect.
constexpr const char *modelPipeline =
    "builtin.module(func.func(tosa-to-arith),convert-elementwise-to-linalg,linalg-generalize-named-"
    "ops,"
    "canonicalize,cse,one-shot-bufferize{bufferize-function-boundaries},canonicalize,cse,"
    "convert-linalg-to-loops,canonicalize,cse,expand-strided-metadata,lower-affine,convert-scf-to-"
    "cf,"
    "convert-to-llvm,reconcile-unrealized-casts,canonicalize,cse)";

} // namespace tilescope::test
