#pragma once

#include "passes/xegpu/Propagation.h"

#include "llvm/ADT/PointerUnion.h"
#include "llvm/ADT/SetVector.h"

namespace tilescope {

/// A vector, an op that takes vectors and gives none, or an op whose regions are folded.
using Subject = llvm::PointerUnion<mlir::Value, mlir::Operation *>;

/// The op that defines a subject, or whose block takes it.
mlir::Operation *ownerOf(Subject subject);

/// The vectors of a function and the uses that join them, with ways to make them fewer.
class Network {
public:
  /// A use, from its value to what the user makes of it.
  struct Link {
    Subject from, to;
    mlir::OpOperand *use;
    std::string label;
    bool backEdge = false;
  };

  explicit Network(mlir::FunctionOpInterface function);

  /// Lets each outermost op that `isFolded` stand for all that is inside it.
  void fold(llvm::function_ref<bool(mlir::Operation *)> isFolded);
  /// Unrolled code repeats itself. Lets one subject stand for all that are made in the same way
  /// from alike operands and have its layout, and drops constants, whose many uses would tie the
  /// graph in a knot. Those in `apart` stay as they are, and `preferred` stands for its like.
  void mergeAlike(const xe::Propagation &propagation, const llvm::DenseSet<Subject> &apart,
                  Subject preferred);
  /// Keeps `first` and the subjects nearest to them, `limit` in all.
  void keepNear(llvm::ArrayRef<Subject> first, size_t limit);

  /// The subject that stands for this one; null where it was dropped.
  Subject standIn(Subject subject) const;
  /// How many a subject stands for, itself included.
  size_t weightOf(Subject subject) const { return 1 + absorbed.lookup(subject); }

  /// In program order.
  llvm::SetVector<Subject> subjects;
  std::vector<Link> links;

private:
  void addLinks(mlir::Operation *op);
  /// A null replacement drops the subject.
  void replace(llvm::function_ref<Subject(Subject)> replacement);

  llvm::DenseMap<Subject, Subject> replaced;
  llvm::DenseMap<Subject, size_t> absorbed;
};

} // namespace tilescope
