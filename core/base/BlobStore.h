#pragma once

#include "core/base/Descriptor.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>
#include <mutex>
#include <optional>

namespace tilescope {

struct BlobId {
  uint64_t size = 0, hash = 0;
  static BlobId of(llvm::StringRef bytes);
  auto operator<=>(const BlobId &) const = default;
};

/// Long runs of bytes, each held once, in a temporary file that the app shares with its workers. It
/// has no name, so it goes when they do. Any thread or process may add to it.
class BlobStore {
public:
  /// The store of this process. A worker passes the descriptor that it has inherited, before any
  /// other use.
  static BlobStore &shared(int inherited = -1);

  /// Absent where the file cannot take them, as on a full disk.
  std::optional<BlobId> add(llvm::StringRef bytes);
  /// False where the store lacks them. `into` has room for `id.size` bytes.
  bool read(BlobId id, char *into);
  bool holds(BlobId id);
  int descriptor() const { return file; }

private:
  explicit BlobStore(Descriptor file) : file(std::move(file)) {}
  /// Where the bytes start. It first learns what other processes have added.
  std::optional<uint64_t> find(BlobId id);

  Descriptor file;
  std::mutex mutex;
  std::map<BlobId, uint64_t> starts;
  /// The end of the last whole blob that this process knows.
  uint64_t end = 0;
};

} // namespace tilescope
