// RUN: mlir-opt %s --one-shot-bufferize="bufferize-function-boundaries"
// Expected: the reason: line 8 writes %top, and line 9 reads the old %top afterwards.
func.func @running(%x: tensor<4xf32>, %top0: tensor<4xf32>, %gap0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r:2 = scf.for %i = %c0 to %c5 step %c1 iter_args(%top = %top0, %gap = %gap0) -> (tensor<4xf32>, tensor<4xf32>) {
    %new = linalg.max ins(%x, %top : tensor<4xf32>, tensor<4xf32>) outs(%top : tensor<4xf32>) -> tensor<4xf32>
    %d = linalg.sub ins(%top, %new : tensor<4xf32>, tensor<4xf32>) outs(%gap : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %new, %d : tensor<4xf32>, tensor<4xf32>
  }
  return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
}
