// Matmuls as SME does them: each k adds a column of A times a row of B to a tile of C.
// RUN: tilescope-opt %s --sme
!tile = vector<[4]x[4]xf32>
func.func @floats(%At: memref<4x64xf32>, %B: memref<4x64xf32>, %C: memref<64x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arm_sme.zero : !tile
  %sums = scf.for %k = %c0 to %c4 step %c1 iter_args(%sofar = %zero) -> !tile {
    %column = vector.load %At[%k, %c0] : memref<4x64xf32>, vector<[4]xf32>
    %row = vector.load %B[%k, %c0] : memref<4x64xf32>, vector<[4]xf32>
    %tile = arm_sme.outerproduct %column, %row acc(%sofar) : vector<[4]xf32>, vector<[4]xf32>
    scf.yield %tile : !tile
  }
  arm_sme.tile_store %sums, %C[%c0, %c0] : memref<64x64xf32>, !tile
  return
}
