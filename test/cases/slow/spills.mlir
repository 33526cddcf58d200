// The inner loop builds its vectors lane by lane, and spills.
#id = affine_map<(m, n) -> (m, n)>
#col = affine_map<(m, n) -> (n)>
module attributes {transform.with_named_sequence} {
func.func @fc(%A: tensor<200x170xf32>, %B: tensor<170x300xf32>, %bias: tensor<300xf32>) -> tensor<200x300xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<200x300xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<200x300xf32>) -> tensor<200x300xf32>
  %mm = linalg.matmul ins(%A, %B : tensor<200x170xf32>, tensor<170x300xf32>) outs(%init : tensor<200x300xf32>) -> tensor<200x300xf32>
  %out = linalg.generic {indexing_maps = [#id, #col, #id], iterator_types = ["parallel", "parallel"]}
      ins(%mm, %bias : tensor<200x300xf32>, tensor<300xf32>) outs(%e : tensor<200x300xf32>) {
  ^bb0(%x: f32, %b: f32, %o: f32):
    %s = arith.addf %x, %b : f32
    %r = arith.maximumf %s, %zero : f32
    linalg.yield %r : f32
  } -> tensor<200x300xf32>
  return %out : tensor<200x300xf32>
}
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
  %relu = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
  %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
  %t, %l:2 = transform.structured.tile_using_for %relu tile_sizes [4, 24] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
  %fmm, %l2 = transform.structured.fuse_into_containing_op %mm into %l#1 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
  %ff, %l3 = transform.structured.fuse_into_containing_op %fill into %l2 : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
  %k, %lk = transform.structured.tile_using_for %fmm tile_sizes [0, 0, 1] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
  %n = transform.cast %l3 : !transform.any_op to !transform.op<"scf.for">
  %main, %rem = transform.loop.peel %n : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
  %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
  %v = transform.structured.vectorize_children_and_apply_patterns %f : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %v { transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    transform.apply_patterns.canonicalization } : !transform.any_op
  transform.apply_cse to %v : !transform.any_op
  %loops = transform.structured.match interface{LoopLikeInterface} in %v : (!transform.any_op) -> !transform.any_op
  transform.loop.hoist_loop_invariant_subsets %loops : !transform.any_op
  transform.apply_patterns to %v { transform.apply_patterns.canonicalization } : !transform.any_op
  %buf = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root {bufferize_function_boundaries = true} : (!transform.any_op) -> !transform.any_op
  %g = transform.structured.match ops{["func.func"]} in %buf : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %g {
    transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
    transform.apply_patterns.vector.lower_outerproduct
    transform.apply_patterns.canonicalization
  } : !transform.any_op
  transform.yield
}
}
