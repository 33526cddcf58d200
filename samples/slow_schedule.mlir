// A first try at a transform schedule for a layer. It is slow, and Profile (F9) says why.
!op = !transform.any_op
!c = tensor<200x300xf32>
module attributes {transform.with_named_sequence} {
func.func @layer(%A: tensor<200x170xf32>, %B: tensor<170x300xf32>, %bias: tensor<300xf32>) -> !c {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !c
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !c) -> !c
  %product = linalg.matmul ins(%A, %B : tensor<200x170xf32>, tensor<170x300xf32>) outs(%zeros : !c) -> !c
  %out = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (n)>, affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !c, tensor<300xf32>) outs(%empty : !c) {
  ^bb0(%x: f32, %b: f32, %unused: f32):
    %sum = arith.addf %x, %b : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  } -> !c
  return %out : !c
}
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %relu = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
  %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
  %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %tiled, %tiles:2 = transform.structured.tile_using_for %relu tile_sizes [6, 16] : (!op) -> (!op, !op, !op)
  %kernel, %fused = transform.structured.fuse_into_containing_op %matmul into %tiles#1 : (!op, !op) -> (!op, !op)
  %start, %columns = transform.structured.fuse_into_containing_op %fill into %fused : (!op, !op) -> (!op, !op)
  %step, %k = transform.structured.tile_using_for %kernel tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
  %v = transform.structured.vectorize_children_and_apply_patterns %f : (!op) -> !op
  transform.yield
}
}
