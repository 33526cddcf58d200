// Two outer products of 16-bit floats into sums of 32 bits, which SME can do as one.
// RUN: tilescope-opt %s --sme
!halves = vector<[4]xf16>
!floats = vector<[4]xf32>
func.func @pair(%At: memref<2x64xf16>, %B: memref<2x64xf16>, %C: memref<64x64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %column0 = vector.load %At[%c0, %c0] : memref<2x64xf16>, !halves
  %column1 = vector.load %At[%c1, %c0] : memref<2x64xf16>, !halves
  %row0 = vector.load %B[%c0, %c0] : memref<2x64xf16>, !halves
  %row1 = vector.load %B[%c1, %c0] : memref<2x64xf16>, !halves
  %a0 = arith.extf %column0 : !halves to !floats
  %a1 = arith.extf %column1 : !halves to !floats
  %b0 = arith.extf %row0 : !halves to !floats
  %b1 = arith.extf %row1 : !halves to !floats
  %first = arm_sme.outerproduct %a0, %b0 : !floats, !floats
  %tile = arm_sme.outerproduct %a1, %b1 acc(%first) : !floats, !floats
  arm_sme.tile_store %tile, %C[%c0, %c0] : memref<64x64xf32>, vector<[4]x[4]xf32>
  return
}
