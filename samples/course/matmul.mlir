// An 8x8 matmul as one op.
!matrix = tensor<8x8xf32>
func.func @matmul(%A: !matrix, %B: !matrix, %C: !matrix) -> !matrix {
  %result = linalg.matmul ins(%A, %B : !matrix, !matrix) outs(%C : !matrix) -> !matrix
  return %result : !matrix
}
