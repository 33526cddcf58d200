#pragma once

#include "passes/xegpu/LayoutMismatch.h"

#include <map>

namespace tilescope::xe {

/// One way to settle a mismatch.
struct Repair {
  enum class Way : uint8_t {
    Convert,         ///< Insert `xegpu.convert_layout` after the value's definition.
    Recompute,       ///< Make the value again, from constants and scalars.
    Reload,          ///< Repeat a load or a conversion with the other layout.
    CloneDescriptor, ///< Give the user a descriptor of its own.
    Reanchor,        ///< Change what an anchor states.
  };
  Way way;
  /// For `Reanchor`: which one, and to what.
  Slot slot;
  Tiling tiling;
  /// What it does and what it costs, in words.
  std::string title, cost;
  /// The bytes that it moves each time that it runs.
  int64_t bytes = 0;
  /// Whether the IR after it holds, or still needs, an exchange between owners that it lacked.
  /// Only `RepairFinder` knows.
  bool exchanges = false;
};

/// The first, where there is any, is the cheapest that keeps every sound layout that is stated.
std::vector<Repair> repairsFor(const LayoutMismatch &mismatch, const Propagation &propagation);

/// Applies one repair, and leaves the layouts that follow from it unwritten.
void applyRepairAlone(mlir::RewriterBase &rewriter, const LayoutMismatch &mismatch,
                      const Repair &repair);
/// Applies one repair, and brings the function's other layouts up to date.
llvm::Error applyRepair(mlir::RewriterBase &rewriter, const LayoutMismatch &mismatch,
                        const Repair &repair);

/// Settles every mismatch of one kind, and returns those that it could not.
llvm::Expected<std::vector<LayoutMismatch>>
resolveMismatches(mlir::RewriterBase &rewriter, mlir::FunctionOpInterface function, Kind kind);

/// Gives the repairs worth offering for what `findMismatches(root)` found, while the IR stays as it
/// is. Each has been applied to a copy of its function, and its cost is what was found there.
class RepairFinder {
public:
  std::vector<Repair> repairsFor(const LayoutMismatch &mismatch);

private:
  std::map<std::pair<mlir::Operation *, Kind>, Propagation> propagations;
  std::map<mlir::Operation *, std::vector<LayoutMismatch>> mismatches;
};

} // namespace tilescope::xe
