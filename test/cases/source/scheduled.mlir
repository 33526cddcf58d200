// RUN: mlir-opt %s --transform-interpreter --convert-linalg-to-loops
!a = memref<12x20xf32>

// The product is added to %c.
func.func @matmul(%a: !a, %b: memref<20x8xf32>, %c: memref<12x8xf32>) {
  linalg.matmul ins(%a, %b : !a, memref<20x8xf32>)
                outs(%c : memref<12x8xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %found = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_for %found tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
