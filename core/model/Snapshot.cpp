#include "core/model/Snapshot.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {

llvm::StringRef Snapshot::text() const {
  if (load)
    std::call_once(loaded, [&] {
      stored = load();
      isLoaded = true;
    });
  return stored;
}

void Snapshot::readOnce(llvm::function_ref<void(llvm::StringRef)> read) const {
  if (!load || isLoaded)
    read(stored);
  else if (!inPlace.empty())
    read(inPlace);
  else
    read(load());
}

const std::vector<size_t> &Snapshot::lineStarts() const {
  std::call_once(indexed, [&] {
    llvm::StringRef all = text();
    for (size_t at = 0; at < all.size(); at = std::min(all.find('\n', at), all.size()) + 1)
      starts.push_back(at);
    starts.push_back(all.size());
  });
  return starts;
}

llvm::StringRef Snapshot::line(uint32_t number) const {
  if (number == 0 || number > lineCount())
    return {};
  return text().slice(starts[number - 1], starts[number]).rtrim('\n').rtrim('\r');
}

uint32_t Snapshot::lineAt(size_t offset) const {
  const std::vector<size_t> &all = lineStarts();
  return std::min<uint32_t>(llvm::upper_bound(all, offset) - all.begin(), lineCount());
}

} // namespace tilescope
