// RUN: mlir-opt %s --transform-interpreter
// Expected: the reason: it is taken for a convolution, and only 1-D convolutions vectorize.
func.func @blur(%img: tensor<2x5x9xf32>, %w: tensor<2x2xf32>, %acc: tensor<2x4x8xf32>) -> tensor<2x4x8xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(c, y, x, p, q) -> (c, y + p, x + q)>, affine_map<(c, y, x, p, q) -> (p, q)>, affine_map<(c, y, x, p, q) -> (c, y, x)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%img, %w : tensor<2x5x9xf32>, tensor<2x2xf32>) outs(%acc : tensor<2x4x8xf32>) {
  ^bb0(%a: f32, %b: f32, %c: f32):
    %m = arith.mulf %a, %b : f32
    %s = arith.addf %c, %m : f32
    linalg.yield %s : f32
  } -> tensor<2x4x8xf32>
  return %r : tensor<2x4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %g : !transform.any_op
    transform.yield
  }
}
