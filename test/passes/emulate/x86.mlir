// RUN: env TILESCOPE_EMULATE=all tilescope run %s -p none --entry widening_loads | FileCheck %s --check-prefix=LOADS
// RUN: env TILESCOPE_EMULATE=all tilescope run %s -p none --entry signed_bytes | FileCheck %s --check-prefix=BYTES
// RUN: env TILESCOPE_EMULATE=all tilescope run %s -p none --entry swapped_tiles | FileCheck %s --check-prefix=SWAP
// RUN: env TILESCOPE_EMULATE=all not tilescope run %s -p none --entry mismatch 2>&1 | FileCheck %s --check-prefix=SHAPES
// RUN: env TILESCOPE_EMULATE=all not tilescope run %s -p none --entry squared 2>&1 | FileCheck %s --check-prefix=TWICE

memref.global "private" @brain : memref<8xbf16> = dense<[1.5, -2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 0.125]>
memref.global "private" @half : memref<8xf16> = dense<[0.5, 65504.0, 0x0001, 0xFC00, 5.0, 6.0, 7.0, 8.0]>

// LOADS:      ( 1.5, 1.5, 1.5, 1.5 )
// LOADS-NEXT: ( 1.5, 3, 5, 7 )
// LOADS-NEXT: ( -2, 4, 6, 0.125 )
// LOADS-NEXT: ( 0.5, 0.5, 0.5, 0.5 )
// LOADS-NEXT: ( 0.5, 5.96046e-08, 5, 7 )
// LOADS-NEXT: ( 65504, -inf, 6, 8 )
func.func @widening_loads() {
  %b = memref.get_global @brain : memref<8xbf16>
  %0 = x86vector.avx.bcst_to_f32.packed %b : memref<8xbf16> -> vector<4xf32>
  %1 = x86vector.avx.cvt.packed.even.indexed_to_f32 %b : memref<8xbf16> -> vector<4xf32>
  %2 = x86vector.avx.cvt.packed.odd.indexed_to_f32 %b : memref<8xbf16> -> vector<4xf32>
  %h = memref.get_global @half : memref<8xf16>
  %3 = x86vector.avx.bcst_to_f32.packed %h : memref<8xf16> -> vector<4xf32>
  %4 = x86vector.avx.cvt.packed.even.indexed_to_f32 %h : memref<8xf16> -> vector<4xf32>
  %5 = x86vector.avx.cvt.packed.odd.indexed_to_f32 %h : memref<8xf16> -> vector<4xf32>
  vector.print %0 : vector<4xf32>
  vector.print %1 : vector<4xf32>
  vector.print %2 : vector<4xf32>
  vector.print %3 : vector<4xf32>
  vector.print %4 : vector<4xf32>
  vector.print %5 : vector<4xf32>
  return
}

// BYTES:      ( 65537, -65022, -27, -2147483647 )
// BYTES-NEXT: ( 0.5, 2, 1, 0.25, inf, 0, 0.125, 4 )
func.func @signed_bytes() {
  %a = arith.constant dense<[-128, -128, -128, -128, 127, 127, 127, 127, 1, 2, 3, 4, 1, 1, 0, 0]> : vector<16xi8>
  %b = arith.constant dense<[-128, -128, -128, -128, -128, -128, -128, -128, -1, -2, -3, -4, 1, 1, 9, 9]> : vector<16xi8>
  %c = arith.constant dense<[1, 2, 3, 2147483647]> : vector<4xi32>
  %0 = x86vector.avx.dot.i8 %c, %a, %b : vector<16xi8> -> vector<4xi32>
  vector.print %0 : vector<4xi32>
  %x = arith.constant dense<[4.0, 0.25, 1.0, 16.0, 0.0, 0x7F800000, 64.0, 0.0625]> : vector<8xf32>
  %1 = x86vector.avx.rsqrt %x : vector<8xf32>
  vector.print %1 : vector<8xf32>
  return
}

memref.global "private" @words : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

// A loop's tiles all change at once, so three swaps exchange them.
// SWAP: ( ( 3, 4 ), ( 1, 2 ) )
func.func @swapped_tiles() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  %m = memref.get_global @words : memref<2x2xi32>
  %a = amx.tile_load %m[%0, %0] : memref<2x2xi32> into !amx.tile<1x2xi32>
  %b = amx.tile_load %m[%1, %0] : memref<2x2xi32> into !amx.tile<1x2xi32>
  %r:2 = scf.for %i = %0 to %3 step %1 iter_args(%x = %a, %y = %b) -> (!amx.tile<1x2xi32>, !amx.tile<1x2xi32>) {
    scf.yield %y, %x : !amx.tile<1x2xi32>, !amx.tile<1x2xi32>
  }
  amx.tile_store %m[%0, %0], %r#0 : memref<2x2xi32>, !amx.tile<1x2xi32>
  amx.tile_store %m[%1, %0], %r#1 : memref<2x2xi32>, !amx.tile<1x2xi32>
  %pad = ub.poison : i32
  %v = vector.transfer_read %m[%0, %0], %pad : memref<2x2xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

// SHAPES: tiles do not match: in rows x bytes, A is 4x16, B is 8x16 and C is 4x16
func.func @mismatch() {
  %4 = llvm.mlir.constant(4 : i16) : i16
  %8 = llvm.mlir.constant(8 : i16) : i16
  %16 = llvm.mlir.constant(16 : i16) : i16
  %a = llvm.call_intrinsic "llvm.x86.tilezero.internal"(%4, %16) : (i16, i16) -> !llvm.x86_amx
  %b = llvm.call_intrinsic "llvm.x86.tilezero.internal"(%8, %16) : (i16, i16) -> !llvm.x86_amx
  %c = llvm.call_intrinsic "llvm.x86.tilezero.internal"(%4, %16) : (i16, i16) -> !llvm.x86_amx
  %r = llvm.call_intrinsic "llvm.x86.tdpbssd.internal"(%4, %16, %16, %c, %a, %b)
      : (i16, i16, i16, !llvm.x86_amx, !llvm.x86_amx, !llvm.x86_amx) -> !llvm.x86_amx
  return
}

// TWICE: takes one tile as both A and B
func.func @squared(%A: memref<4x16xi8>, %C: memref<4x4xi32>) {
  %0 = arith.constant 0 : index
  %a = amx.tile_load %A[%0, %0] : memref<4x16xi8> into !amx.tile<4x16xi8>
  %c = amx.tile_zero : !amx.tile<4x4xi32>
  %r = amx.tile_muli %a, %a, %c : !amx.tile<4x16xi8>, !amx.tile<4x16xi8>, !amx.tile<4x4xi32>
  amx.tile_store %C[%0, %0], %r : memref<4x4xi32>, !amx.tile<4x4xi32>
  return
}
