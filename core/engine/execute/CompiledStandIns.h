#pragma once

#include "core/engine/execute/Backend.h"
#include "core/numerics/StandIns.h"

namespace tilescope {

/// Serves the calls that compiled code makes to stand-ins, for as long as it lives.
class CompiledStandIns {
public:
  /// What the code must be linked with. They include a clock that stands still.
  static std::vector<RuntimeSymbol> symbols();

  CompiledStandIns(llvm::ArrayRef<External> externals, const Executable &code);
  CompiledStandIns(const CompiledStandIns &) = delete;
  ~CompiledStandIns();

  CallLog calls;

private:
  static void serve(int64_t index, uint8_t *image);
  llvm::Error call(size_t index, uint8_t *image);

  llvm::ArrayRef<External> externals;
  const Executable &code;
};

} // namespace tilescope
