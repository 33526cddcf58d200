#include "passes/emulate/Emulator.h"

#include <cstdio>
#include <mutex>
#include <set>

namespace tilescope {

static std::function<void(llvm::StringRef, uint32_t, bool)> hazardSink =
    [](llvm::StringRef message, uint32_t, bool) { llvm::errs() << message << "\n"; };

void setHazardSink(std::function<void(llvm::StringRef, uint32_t, bool)> sink) {
  hazardSink = std::move(sink);
}

static void report(llvm::StringRef message, uint32_t line, bool fatal) {
  constexpr size_t limit = 100;
  static std::mutex mutex;
  static std::set<std::pair<std::string, uint32_t>> seen;
  std::lock_guard lock(mutex);
  if (fatal || (seen.size() < limit && seen.emplace(message, line).second))
    hazardSink(message, line, fatal);
}

void reportHazard(llvm::StringRef message, uint32_t line) { report(message, line, false); }

void stopExecution(llvm::StringRef message, uint32_t line) {
  std::fflush(stdout);
  report(message, line, true);
  std::_Exit(1);
}

} // namespace tilescope
