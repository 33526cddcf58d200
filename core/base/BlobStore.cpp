// The file is a row of blobs, each behind its id. The id is written last, so a writer that is
// killed leaves zeros there, and the next one writes over the rest.
#include "core/base/BlobStore.h"

#include "core/base/TemporaryFile.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>

namespace tilescope {

BlobId BlobId::of(llvm::StringRef bytes) { return {bytes.size(), llvm::xxh3_64bits(bytes)}; }

BlobStore &BlobStore::shared(int inherited) {
  static BlobStore store(inherited < 0 ? openTemporaryFile() : Descriptor(inherited));
  return store;
}

std::optional<uint64_t> BlobStore::find(BlobId id) {
  BlobId next;
  while (!starts.contains(id) && pread(file, &next, sizeof next, end) == sizeof next && next.size) {
    starts[next] = end + sizeof next;
    end += sizeof next + next.size;
  }
  auto found = starts.find(id);
  return found == starts.end() ? std::nullopt : std::optional(found->second);
}

std::optional<BlobId> BlobStore::add(llvm::StringRef bytes) {
  BlobId id = BlobId::of(bytes);
  std::lock_guard amongThreads(mutex);
  if (find(id))
    return id;
  if (bytes.empty() || llvm::sys::RetryAfterSignal(-1, lockf, int(file), F_LOCK, 0) != 0)
    return std::nullopt;
  llvm::scope_exit unlock([&] { (void)lockf(file, F_ULOCK, 0); });
  bool isHeld = find(id) || (ftruncate(file, end) == 0 && writeAt(file, bytes, end + sizeof id) &&
                             writeAt(file, {reinterpret_cast<char *>(&id), sizeof id}, end));
  return isHeld ? std::optional(id) : std::nullopt;
}

bool BlobStore::holds(BlobId id) {
  std::lock_guard lock(mutex);
  return find(id).has_value();
}

bool BlobStore::read(BlobId id, char *into) {
  std::unique_lock lock(mutex);
  std::optional<uint64_t> start = find(id);
  lock.unlock();
  for (uint64_t done = 0; start && done < id.size;) {
    ssize_t count = pread(file, into + done, id.size - done, *start + done);
    if (count <= 0)
      return false;
    done += count;
  }
  return start.has_value();
}

} // namespace tilescope
