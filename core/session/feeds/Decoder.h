// Turns gzip, zstd and UTF-16 into plain bytes. Only a magic number or a byte-order mark says
// which is there.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilescope {

/// Takes a stream of bytes, part by part.
class ByteSink {
public:
  virtual ~ByteSink() = default;
  virtual llvm::Error write(llvm::StringRef bytes) = 0;
  /// Fails where the stream may not end here.
  virtual llvm::Error finish() = 0;
};

/// Hands `take` the plain bytes as they come, and fails once they pass the limit of an input.
std::unique_ptr<ByteSink> makeDecoder(const std::string &name,
                                      std::function<llvm::Error(llvm::StringRef)> take);

bool isEncoded(llvm::StringRef bytes);

/// `buffer` itself where it is plain.
llvm::Expected<std::shared_ptr<const llvm::MemoryBuffer>>
decodeBuffer(const std::string &name, std::shared_ptr<const llvm::MemoryBuffer> buffer);

/// `a.mlir` for `a.mlir.gz`.
llvm::StringRef withoutArchiveSuffix(llvm::StringRef name);

} // namespace tilescope
