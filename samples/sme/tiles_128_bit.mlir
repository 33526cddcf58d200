// Transposes 16-byte blocks with a tile of 128-bit elements. ZA holds sixteen such tiles.
// RUN: tilescope-opt %s --sme
func.func @transpose_blocks(%from: memref<4096xi8>, %to: memref<4096xi8>) {
  %c0 = arith.constant 0 : index
  %source = memref.view %from[%c0][] : memref<4096xi8> to memref<16x16xi128>
  %target = memref.view %to[%c0][] : memref<4096xi8> to memref<16x16xi128>
  %tile = arm_sme.tile_load %source[%c0, %c0] : memref<16x16xi128>, vector<[1]x[1]xi128>
  arm_sme.tile_store %tile, %target[%c0, %c0] layout<vertical>
      : memref<16x16xi128>, vector<[1]x[1]xi128>
  return
}
