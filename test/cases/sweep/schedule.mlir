// A register tile of 1x1 is so slow that any other beats it.
!t = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @f(%a: tensor<48x40xf32>, %b: tensor<40x96xf32>, %c: tensor<48x96xf32>) -> tensor<48x96xf32> {
    %r = linalg.matmul ins(%a, %b : tensor<48x40xf32>, tensor<40x96xf32>) outs(%c : tensor<48x96xf32>) -> tensor<48x96xf32>
    return %r : tensor<48x96xf32>
  }
  transform.named_sequence @__transform_main(%root: !t {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!t) -> !t
    %tile, %loops:3 = transform.structured.tile_using_for %mm tile_sizes [1, 1, 1] : (!t) -> (!t, !t, !t, !t)
    %f = transform.structured.match ops{["func.func"]} in %root : (!t) -> !t
    %v = transform.structured.vectorize_children_and_apply_patterns %f : (!t) -> !t
    transform.apply_patterns to %v {
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
      transform.apply_patterns.canonicalization
    } : !t
    transform.apply_cse to %v : !t
    %all = transform.structured.match interface{LoopLikeInterface} in %v : (!t) -> !t
    transform.loop.hoist_loop_invariant_subsets %all : !t
    transform.apply_patterns to %v {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 1 full_unroll = true
    } : !t
    transform.yield
  }
}
