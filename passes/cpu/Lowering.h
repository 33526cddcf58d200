// The steps that every CPU preset shares. In this order they take nearly any module, at any level,
// to the LLVM dialect with plain loops:
//
//     joinSteps({inputSteps(), /* steps on tensors */ bufferSteps(),
//                /* steps on memrefs */ loopSteps(threads), llvmSteps(cpu)})
#pragma once

#include "core/model/Machine.h"

#include <string>
#include <vector>

namespace tilescope {

/// Passes, each as `--pass-pipeline` spells it under a module.
using Steps = std::vector<std::string>;

Steps joinSteps(std::initializer_list<Steps> parts);

/// Drops transform scripts, and turns TOSA and other front-end dialects into linalg.
Steps inputSteps();

/// Lowers `linalg.pack` and `linalg.unpack`, bufferizes, and frees temporary buffers. A tensor in a
/// signature becomes a memref with the identity layout, and no argument or result is added or
/// dropped. The caller owns a returned buffer unless it is an argument or a global.
/// `onTensors` are the last steps before bufferization.
Steps bufferSteps(const Steps &onTensors = {}, int64_t lanes = 16);

/// Turns linalg and n-D vector transfers into loops. With several threads, parallel loops become
/// OpenMP, and the program then needs libomp.
Steps loopSteps(unsigned threads = 1);

/// Lowers the rest, `amx` and `x86vector` included, to the LLVM dialect.
Steps llvmSteps(const Machine &cpu);

} // namespace tilescope
