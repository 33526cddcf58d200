// An 8x8 matmul of 16-bit floats, whose sums have 32 bits.
!half = tensor<8x8xbf16>
!sums = tensor<8x8xf32>
func.func @matmul(%A: !half, %B: !half, %C: !sums) -> !sums {
  %r = linalg.matmul ins(%A, %B : !half, !half) outs(%C : !sums) -> !sums
  return %r : !sums
}
