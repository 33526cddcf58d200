#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace tilescope {

/// The printed IR at one step. It never changes, and any thread may read it.
class Snapshot {
public:
  explicit Snapshot(std::string text) : stored(std::move(text)) {}
  /// Calls `load` when the text is first looked at. `inPlace`, unless it is empty, has the same
  /// lines in memory that `load` keeps alive.
  explicit Snapshot(std::function<std::string()> load, llvm::StringRef inPlace = {})
      : load(std::move(load)), inPlace(inPlace) {}

  llvm::StringRef text() const;
  /// For one pass over many steps: a text that has not been loaded is not kept afterwards. Empty
  /// lines at its end may be left out.
  void readOnce(llvm::function_ref<void(llvm::StringRef)> read) const;
  uint32_t lineCount() const { return lineStarts().size() - 1; }
  /// A line without its newline. Lines count from 1; one that does not exist is empty.
  llvm::StringRef line(uint32_t number) const;
  /// The line that holds the byte at `offset`.
  uint32_t lineAt(size_t offset) const;

private:
  const std::vector<size_t> &lineStarts() const;

  std::function<std::string()> load;
  llvm::StringRef inPlace;
  mutable std::atomic<bool> isLoaded = false;
  mutable std::string stored;
  mutable std::vector<size_t> starts;
  mutable std::once_flag loaded, indexed;
};

} // namespace tilescope
