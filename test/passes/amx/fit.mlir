// RUN: tilescope-opt %s --tile-amx-fit --tile-amx-unsigned --convert-vector-to-amx | FileCheck %s
// RUN: tilescope why %s -p tile-amx-fit --json | FileCheck %s --check-prefix=WHY
// RUN: tilescope check %s -p tile-amx-fit,convert-vector-to-amx --entry batch_reduce
// RUN: tilescope check %s -p tile-amx-fit,convert-vector-to-amx --entry masked_contraction
// RUN: tilescope check %S/../../../samples/amx_lost_mask_broken.mlir -p tile-amx-fit,convert-vector-to-amx

#vnni = {
  indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>,
                   affine_map<(m, n, k, v) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction", "reduction"]}

// CHECK-LABEL:   @batch_reduce
// CHECK-COUNT-4: amx.tile_mulf {{.*}} !amx.tile<9x6xf16>, !amx.tile<3x10xf16>, !amx.tile<9x5xf32>
// CHECK-NOT:     amx.tile_mulf
func.func @batch_reduce(%A: memref<3x20x4x2xf16>, %B: memref<2x3x7x2xf16>, %C: memref<19x8xf32>) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %narrow = ub.poison : f16
  %wide = ub.poison : f32
  %a = vector.transfer_read %A[%1, %1, %1, %0], %narrow : memref<3x20x4x2xf16>, vector<2x18x3x2xf16>
  %b = vector.transfer_read %B[%0, %0, %1, %0], %narrow : memref<2x3x7x2xf16>, vector<2x3x5x2xf16>
  %c = vector.transfer_read %C[%1, %1], %wide : memref<19x8xf32>, vector<18x5xf32>
  %r = vector.contract {
      indexing_maps = [affine_map<(b, v, m, n, k) -> (b, m, k, v)>, affine_map<(b, v, m, n, k) -> (b, k, n, v)>,
                       affine_map<(b, v, m, n, k) -> (m, n)>],
      iterator_types = ["reduction", "reduction", "parallel", "parallel", "reduction"]}
      %a, %b, %c : vector<2x18x3x2xf16>, vector<2x3x5x2xf16> into vector<18x5xf32>
  vector.transfer_write %r, %C[%0, %1] : vector<18x5xf32>, memref<19x8xf32>
  return
}

// CHECK-LABEL: @unsigned_by_signed
// CHECK:       amx.tile_muli %{{[0-9]+}} zext, %{{[0-9]+}}, %
func.func @unsigned_by_signed(%a: vector<2x3x4xi8>, %b: vector<3x5x4xi8>, %c: vector<2x5xi32>) -> vector<2x5xi32> {
  %x = arith.extui %a : vector<2x3x4xi8> to vector<2x3x4xi32>
  %y = arith.extsi %b : vector<3x5x4xi8> to vector<3x5x4xi32>
  %r = vector.contract #vnni %x, %y, %c : vector<2x3x4xi32>, vector<3x5x4xi32> into vector<2x5xi32>
  return %r : vector<2x5xi32>
}

// The stock pass alone makes invalid IR of this.
// CHECK-LABEL: @masked_contraction
// CHECK:       vector.mask {{.*}} vector.contract
func.func @masked_contraction(%a: vector<2x2x2xbf16>, %b: vector<2x3x2xbf16>, %c: vector<2x3xf32>) -> vector<2x3xf32> {
  %mask = vector.constant_mask [2, 3, 1, 2] : vector<2x3x2x2xi1>
  %r = vector.mask %mask {
    vector.contract #vnni %a, %b, %c : vector<2x2x2xbf16>, vector<2x3x2xbf16> into vector<2x3xf32>
  } : vector<2x3x2x2xi1> -> vector<2x3xf32>
  return %r : vector<2x3xf32>
}

// CHECK-LABEL: @packed_by_four
// CHECK-NEXT:  vector.contract
// WHY:         lhs ends in a dimension of 4; bf16 packs by 2
func.func @packed_by_four(%a: vector<2x2x4xbf16>, %b: vector<2x3x4xbf16>, %c: vector<2x3xf32>) -> vector<2x3xf32> {
  %r = vector.contract #vnni %a, %b, %c : vector<2x2x4xbf16>, vector<2x3x4xbf16> into vector<2x3xf32>
  return %r : vector<2x3xf32>
}
