// RUN: mlir-opt %s -linalg-fuse-elementwise-ops
// Expected: the reason: after fusion no input would give the bound of loop j.
func.func @spread_and_sum(%col: tensor<3xf32>, %m: tensor<3x7xf32>, %acc: tensor<3xf32>) -> tensor<3xf32> {
  %p = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%col : tensor<3xf32>) outs(%m : tensor<3x7xf32>) {
  ^bb0(%x: f32, %o: f32):
    %y = arith.mulf %x, %o : f32
    linalg.yield %y : f32
  } -> tensor<3x7xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%p : tensor<3x7xf32>) outs(%acc : tensor<3xf32>) {
  ^bb0(%x: f32, %o: f32):
    %y = arith.addf %x, %o : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
