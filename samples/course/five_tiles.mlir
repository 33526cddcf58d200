// Five tiles of f32 are live at once, and ZA holds four.
// RUN: tilescope-opt %s --sme
!tile = vector<[4]x[4]xf32>
!row = vector<[4]xf32>
func.func @five(%A: memref<5x64xf32>, %B: memref<64xf32>, %C: memref<320x64xf32>) {
  %c0 = arith.constant 0 : index
  %b = vector.load %B[%c0] : memref<64xf32>, !row
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %c192 = arith.constant 192 : index
  %c256 = arith.constant 256 : index
  %a0 = vector.load %A[%c0, %c0] : memref<5x64xf32>, !row
  %a1 = vector.load %A[%c1, %c0] : memref<5x64xf32>, !row
  %a2 = vector.load %A[%c2, %c0] : memref<5x64xf32>, !row
  %a3 = vector.load %A[%c3, %c0] : memref<5x64xf32>, !row
  %a4 = vector.load %A[%c4, %c0] : memref<5x64xf32>, !row
  %t0 = arm_sme.outerproduct %a0, %b : !row, !row
  %t1 = arm_sme.outerproduct %a1, %b : !row, !row
  %t2 = arm_sme.outerproduct %a2, %b : !row, !row
  %t3 = arm_sme.outerproduct %a3, %b : !row, !row
  %t4 = arm_sme.outerproduct %a4, %b : !row, !row
  arm_sme.tile_store %t0, %C[%c0, %c0] : memref<320x64xf32>, !tile
  arm_sme.tile_store %t1, %C[%c64, %c0] : memref<320x64xf32>, !tile
  arm_sme.tile_store %t2, %C[%c128, %c0] : memref<320x64xf32>, !tile
  arm_sme.tile_store %t3, %C[%c192, %c0] : memref<320x64xf32>, !tile
  arm_sme.tile_store %t4, %C[%c256, %c0] : memref<320x64xf32>, !tile
  return
}
