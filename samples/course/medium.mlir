// A matmul of a few blocks of 32x32, whose rows are several cache lines long.
!a = tensor<64x128xf32>
!b = tensor<128x64xf32>
!c = tensor<64x64xf32>
func.func @matmul(%A: !a, %B: !b, %C: !c) -> !c {
  %r = linalg.matmul ins(%A, %B : !a, !b) outs(%C : !c) -> !c
  return %r : !c
}
