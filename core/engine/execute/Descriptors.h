// Values as compiled code passes them: plain bytes, or the descriptors of memrefs.
#pragma once

#include "core/model/Execution.h"

#include "llvm/Support/Error.h"

namespace tilescope {

/// The program's bytes at an address, or null where there are none.
using ProgramMemory = llvm::function_ref<const uint8_t *(uint64_t address, size_t size)>;

/// Calls `visit(dense, strided, count)` for each run of elements that is contiguous in both orders.
void forEachRun(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> strides,
                llvm::function_ref<void(int64_t, int64_t, int64_t)> visit);

/// A ranked descriptor, from its aligned pointer on.
std::vector<int64_t> descriptorOf(uint64_t address, int64_t offset, llvm::ArrayRef<int64_t> shape,
                                  llvm::ArrayRef<int64_t> strides);

/// Takes the descriptor of a value in memory off the front of `bytes`.
llvm::Expected<std::vector<int64_t>> takeDescriptor(const Parameter &value, const uint8_t *&bytes,
                                                    bool barePointers, ProgramMemory memory);

/// Copies out the memref that such a descriptor describes.
llvm::Expected<Tensor> readMemRef(ElementType type, llvm::ArrayRef<int64_t> descriptor,
                                  ProgramMemory memory);

/// Takes any value off the front of `bytes`.
llvm::Expected<Tensor> readValue(const Parameter &value, const uint8_t *&bytes, bool barePointers,
                                 ProgramMemory memory);

} // namespace tilescope
