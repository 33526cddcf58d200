// A matmul of 6x7 by 7x8, which blocks of 4 do not divide.
!a = tensor<6x7xf32>
!b = tensor<7x8xf32>
!c = tensor<6x8xf32>
func.func @matmul(%A: !a, %B: !b, %C: !c) -> !c {
  %r = linalg.matmul ins(%A, %B : !a, !b) outs(%C : !c) -> !c
  return %r : !c
}
