// One matmul with three schedules, which differ only in the size of a tile.
// RUN: mlir-opt %s --transform-interpreter=entry-point=four_rows
!a = tensor<256x128xf32>
!b = tensor<128x16xf32>
!c = tensor<256x16xf32>
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
func.func @matmul(%A: !a, %B: !b, %C: !c) -> !c {
  %r = linalg.matmul ins(%A, %B : !a, !b) outs(%C : !c) -> !c
  return %r : !c
}

transform.named_sequence @one_row(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tiled:4 = transform.structured.tile_using_for %matmul tile_sizes [1, 16, 1]
      : (!op) -> (!op, !op, !op, !op)
  transform.include @vectorize failures(propagate) (%root) : (!op) -> ()
  transform.yield
}

transform.named_sequence @four_rows(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tiled:4 = transform.structured.tile_using_for %matmul tile_sizes [4, 16, 1]
      : (!op) -> (!op, !op, !op, !op)
  transform.include @vectorize failures(propagate) (%root) : (!op) -> ()
  transform.yield
}

transform.named_sequence @many_rows(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tiled:4 = transform.structured.tile_using_for %matmul tile_sizes [64, 16, 1]
      : (!op) -> (!op, !op, !op, !op)
  transform.include @vectorize failures(propagate) (%root) : (!op) -> ()
  transform.yield
}

transform.named_sequence @vectorize(%root: !op {transform.readonly}) {
  %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %vectors = transform.structured.vectorize_children_and_apply_patterns %function : (!op) -> !op
  transform.apply_patterns to %vectors {
    transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
    transform.apply_patterns.vector.lower_outerproduct
  } : !op
  // The tile of C is read before the loop over k, and written after it.
  %loops = transform.structured.match ops{["scf.for"]} in %vectors : (!op) -> !op
  transform.loop.hoist_loop_invariant_subsets %loops : !op
  transform.yield
}
}
