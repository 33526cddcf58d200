// A model's weights would make each step's text as large as the model. So in all text that
// Tilescope holds, a long constant is a stand-in for bytes in the `BlobStore`:
//
//     dense<"0x<<4194304 bytes of weights 1f0e5c2ab37d9a04>>">
//
// The weights go back in where text is parsed, or leaves Tilescope. MLIR refuses a stand-in, so one
// that gets out cannot pass for data.
#pragma once

#include "core/base/BlobStore.h"

#include "llvm/Support/MemoryBuffer.h"

#include <string>
#include <vector>

namespace tilescope {

/// Constants of fewer bytes stay in the text.
constexpr size_t leastWeightBytes = 64 << 10;

struct StandIn {
  BlobId id;
  /// Whether the text has the bytes as MLIR's hex digits, and not as they are.
  bool isHex = true;
  /// Where it stands in the text that it was found in.
  llvm::StringRef place;

  std::string text() const;
};

std::vector<StandIn> standInsOf(llvm::StringRef text);

/// MLIR text or bytecode with stand-ins for its long constants, on the same lines. Absent where it
/// has none.
std::optional<std::string> withStandIns(llvm::StringRef text);

/// Undoes that, byte for byte. A stand-in for bytes that the store lacks stays.
std::unique_ptr<llvm::MemoryBuffer> withWeights(llvm::StringRef text, llvm::StringRef name = "");

} // namespace tilescope
