#pragma once

#include "core/model/Verdict.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <functional>

namespace tilescope {

class SourceNames;

/// What is being shrunk.
struct Specimen {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// Those of the file that the module stems from, or null.
  const SourceNames *names = nullptr;
  /// The last is the one at fault.
  std::vector<PassSpec> passes;
  /// Whether it is printed in generic form, for a tool whose syntax may not be ours.
  bool generic = false;
  /// The data that shows wrong numbers, and the argument that each input was last given to.
  std::optional<FailingData> failing;
  llvm::SmallVector<mlir::Value> arguments;

  Specimen clone() const;
  /// With the user's names, and without a `module` around it that says nothing.
  std::string text() const { return textWith(""); }
  /// The same with further lines at the end of the module.
  std::string textWith(llvm::StringRef ops) const;
  std::string textWithLocations() const;
  /// What `text` calls each of `values`.
  std::vector<std::string> namesOf(mlir::ValueRange values) const;
  /// Takes `data` for the present arguments.
  void adopt(std::optional<FailingData> data);
  /// Cuts and fills the data to fit the arguments as an edit has left them.
  void refitData(const Target &target);
};

/// One way to make a specimen smaller, which holds only until the specimen changes. It may leave IR
/// that does not verify, or crash, so it is first tried in a forked copy.
using Edit = std::function<void()>;
using Edits = std::vector<Edit>;

/// The elements of a `shape` that fit into `part`, by their offsets in row-major order. Where the
/// ranks differ, or `part` is larger, elements repeat.
std::vector<int64_t> cornerOf(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> part);

/// `tensor` cut to that corner.
Tensor cropped(const Tensor &tensor, std::vector<int64_t> shape);

} // namespace tilescope
