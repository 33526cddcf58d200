// An 8x8 matmul as one op.
func.func @matmul(%A: tensor<8x8xf32>, %B: tensor<8x8xf32>, %C: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%A, %B : tensor<8x8xf32>, tensor<8x8xf32>)
                     outs(%C : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}
