// The workgroup-level ops, without layouts, that compute one tile of a matmul.
#pragma once

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace tilescope::xe {

/// The part of C that a workgroup computes at once: a block for each subgroup.
struct WorkgroupTile {
  static constexpr int64_t lanes = 16, blockSide = 32;
  int64_t rows, columns;

  static WorkgroupTile covering(mlir::MemRefType result);
  static WorkgroupTile forSubgroups(int64_t count);
  int32_t threads() const { return rows / blockSide * (columns / blockSide) * lanes; }
};

class MatmulBuilder : public mlir::ImplicitLocOpBuilder {
public:
  MatmulBuilder(mlir::Location loc, OpBuilder &at) : ImplicitLocOpBuilder(loc, at) {}

  mlir::Value index(int64_t value);
  mlir::Value extent(mlir::Value buffer, int64_t dim);

  /// Adds A times B to the tile of C at `row` and `column`. The three `buffers` are dense.
  void multiply(mlir::ValueRange buffers, WorkgroupTile tile, mlir::Value row, mlir::Value column);

private:
  using Step = llvm::function_ref<mlir::Value(mlir::Value k, mlir::Value sum)>;
  mlir::Value sumOverK(mlir::Value a, int64_t stride, mlir::Value sum, Step step);
  mlir::Value sumByDpas(mlir::ValueRange buffers, mlir::Value row, mlir::Value column,
                        mlir::Value sum);
  mlir::Value sumByOuterProducts(mlir::ValueRange buffers, mlir::Value row, mlir::Value column,
                                 mlir::Value sum);
  mlir::Value describe(mlir::Value buffer, llvm::ArrayRef<int64_t> shape);
  mlir::Value load(mlir::Value descriptor, mlir::Value row, mlir::Value column);
};

} // namespace tilescope::xe
