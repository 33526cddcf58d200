// One matmul as naive, tiled and packed loops. The Traffic pane shows what each does to the caches.
// RUN: mlir-opt %s --affine-loop-tile=tile-size=32 \
// RUN:   --affine-data-copy-generate='generate-dma=false fast-mem-space=0 fast-mem-capacity=12'
!matrix = memref<256x256xf32>
func.func @matmul(%A: !matrix, %B: !matrix, %C: !matrix) {
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      affine.for %k = 0 to 256 {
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
