// A matmul to time: B has 16 MiB, and its rows are 8 KiB apart.
!a = tensor<256x2048xf32>
!b = tensor<2048x2048xf32>
!c = tensor<256x2048xf32>
func.func @matmul(%A: !a, %B: !b, %C: !c) -> !c {
  %r = linalg.matmul ins(%A, %B : !a, !b) outs(%C : !c) -> !c
  return %r : !c
}
