// An 8x8 matmul as three loops, small enough to watch each element.
!matrix = memref<8x8xf32>
func.func @matmul(%A: !matrix, %B: !matrix, %C: !matrix) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.for %k = 0 to 8 {
        %a = affine.load %A[%i, %k] : !matrix
        %b = affine.load %B[%k, %j] : !matrix
        %c = affine.load %C[%i, %j] : !matrix
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : !matrix
      }
    }
  }
  return
}
