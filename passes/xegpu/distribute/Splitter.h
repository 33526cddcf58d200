#pragma once

#include "passes/xegpu/distribute/Rebuilder.h"

namespace tilescope::xe {

/// Cuts each vector into pieces: by its subgroup layout into the blocks that the running subgroup
/// takes, one for each round, or by its `inst_data` into instruction tiles.
class Splitter : public Rebuilder {
public:
  using Rebuilder::Rebuilder;

  /// `run`, and then the descriptors get the shape of a piece.
  mlir::LogicalResult split(mlir::FunctionOpInterface function);

private:
  /// How a shape is cut. Its parts go through `grid` row by row.
  struct Cut {
    Tiling tiling;
    Dims shape, piece, grid;
    int64_t count() const { return llvm::product_of(grid); }
    Dims indexOf(int64_t part) const;
    /// `index` is for the last dimensions. Where there is only one piece, any index means that.
    int64_t partAt(Extents index) const;
  };
  /// Where an operand's part lies in its grid, for a result's part.
  using IndexMap = llvm::function_ref<Dims(unsigned operand, Extents index)>;
  /// An operand's piece, for a result's.
  using PieceMap = llvm::function_ref<Dims(mlir::OpOperand &use, Extents piece)>;
  struct Operand {
    Cut cut;
    Parts parts;
  };

  bool bySubgroup() const { return layouts.context.kind == Kind::Subgroup; }
  Cut cutOf(const Tiling &tiling, Extents shape) const;
  /// The fields of `tiling` that still say something about a piece.
  Tiling remainderOf(const Tiling &tiling) const;
  /// The first element of each of the running owner's pieces.
  llvm::SmallVector<Parts> cornersOf(const Cut &cut, mlir::Location location);
  llvm::Expected<Operand> operandIn(mlir::OpOperand &use, Extents piece);
  mlir::Value ownBlock(mlir::Value whole, const Cut &cut, int64_t round);
  mlir::Value assemble(mlir::Value vector, Extents corner, Extents piece);

  llvm::SmallVector<mlir::Type> partTypes(mlir::Value vector, const Tiling &tiling) override;
  llvm::Expected<Parts> partsAs(mlir::Value vector, const Tiling &tiling) override;
  llvm::Error rebuild(mlir::Operation *op) override;

  /// Makes a copy of `op` for each piece of `cut`, and binds their results.
  llvm::Expected<llvm::SmallVector<mlir::Operation *>>
  forEachPiece(mlir::Operation *op, const Cut &cut, PieceMap pieceOf, IndexMap indexOf = {});
  llvm::Error splitAccess(mlir::Operation *op);
  llvm::Error splitDpas(mlir::xegpu::DpasOp op);
  llvm::Error splitReduction(mlir::Operation *op);
  llvm::Error splitSource(mlir::Operation *op, const Cut &cut);

  llvm::Error splitShapeCast(mlir::Operation *op, const Cut &cut);
  llvm::Error keepWhole(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, Cut> descriptors;
};

} // namespace tilescope::xe
