// RUN: tilescope-opt %s --tile-contract-to-dot=target=sapphirerapids | FileCheck %s
// RUN: tilescope check %s -p 'tile-contract-to-dot{target=sapphirerapids}' --entry one_after_the_other
// RUN: tilescope check %s -p 'tile-contract-to-dot{target=sapphirerapids}' --entry halves_of_a_shuffle

#flat = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                   affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]}
!B = memref<2x32xbf16>
!C = memref<1x16xf32>
!a = vector<1x2xbf16>
!b = vector<2x8xbf16>
!c = vector<1x8xf32>

// The way in and the way back have different tables.
// CHECK-LABEL: @one_after_the_other
// CHECK:       vector.shuffle {{.*}} [0, 2, 4, 6, 8, 10, 12, 14]
// CHECK:       vector.shuffle {{.*}} [1, 3, 5, 7, 9, 11, 13, 15]
// CHECK-COUNT-2: x86vector.avx512.dot
// CHECK:       vector.shuffle {{.*}} [0, 8, 1, 9, 2, 10, 3, 11]
// CHECK:       vector.shuffle {{.*}} [4, 12, 5, 13, 6, 14, 7, 15]
func.func @one_after_the_other(%a: !a, %B: !B, %C: !C) {
  %0 = arith.constant 0 : index
  %8 = arith.constant 8 : index
  %pad = ub.poison : f32
  %narrow = ub.poison : bf16
  %b0 = vector.transfer_read %B[%0, %0], %narrow : !B, !b
  %b1 = vector.transfer_read %B[%0, %8], %narrow : !B, !b
  %c1 = vector.transfer_read %C[%0, %8], %pad : !C, !c
  %r1 = vector.contract #flat %a, %b1, %c1 : !a, !b into !c
  vector.transfer_write %r1, %C[%0, %8] : !c, !C
  %c0 = vector.transfer_read %C[%0, %0], %pad : !C, !c
  %r0 = vector.contract #flat %a, %b0, %c0 : !a, !b into !c
  vector.transfer_write %r0, %C[%0, %0] : !c, !C
  return
}

// CHECK-LABEL:   @halves_of_a_shuffle
// CHECK-COUNT-2: x86vector.avx512.dot
func.func @halves_of_a_shuffle(%a: !a, %row0: vector<16xbf16>, %row1: vector<16xbf16>, %C: !C) {
  %0 = arith.constant 0 : index
  %8 = arith.constant 8 : index
  %ones = arith.constant dense<[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]]> : !c
  %low = vector.shuffle %row0, %row1 [0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23] : vector<16xbf16>, vector<16xbf16>
  %high = vector.shuffle %row0, %row1 [8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 26, 27, 28, 29, 30, 31] : vector<16xbf16>, vector<16xbf16>
  %b0 = vector.shape_cast %low : vector<16xbf16> to !b
  %b1 = vector.shape_cast %high : vector<16xbf16> to !b
  %r0 = vector.contract #flat %a, %b0, %ones : !a, !b into !c
  %r1 = vector.contract #flat %a, %b1, %ones : !a, !b into !c
  vector.transfer_write %r0, %C[%0, %0] : !c, !C
  vector.transfer_write %r1, %C[%0, %8] : !c, !C
  return
}

// The next three are no flat pairs.
// CHECK-NOT: x86vector.avx512.dot

// RUN: tilescope why %s -p 'tile-contract-to-dot{target=sapphirerapids}' --line %(line+9) --json | FileCheck %s --check-prefix=BIAS
// BIAS: one accumulator goes to arith.addf and the other to vector.store
func.func @bias(%a: !a, %B: !B, %C: !C, %bias: !c) {
  %0 = arith.constant 0 : index
  %8 = arith.constant 8 : index
  %b0 = vector.load %B[%0, %0] : !B, !b
  %b1 = vector.load %B[%0, %8] : !B, !b
  %c0 = vector.load %C[%0, %0] : !C, !c
  %c1 = vector.load %C[%0, %8] : !C, !c
  %r0 = vector.contract #flat %a, %b0, %c0 : !a, !b into !c
  %r1 = vector.contract #flat %a, %b1, %c1 : !a, !b into !c
  %biased = arith.addf %r0, %bias : !c
  vector.store %biased, %C[%0, %0] : !C, !c
  vector.store %r1, %C[%0, %8] : !C, !c
  return
}

// RUN: tilescope why %s -p 'tile-contract-to-dot{target=sapphirerapids}' --line %(line+9) --json | FileCheck %s --check-prefix=ANOTHER-USER
// ANOTHER-USER: an accumulator has 2 uses
func.func @another_user(%a: !a, %B: !B, %C: !C) {
  %0 = arith.constant 0 : index
  %8 = arith.constant 8 : index
  %b0 = vector.load %B[%0, %0] : !B, !b
  %b1 = vector.load %B[%0, %8] : !B, !b
  %c0 = vector.load %C[%0, %0] : !C, !c
  %c1 = vector.load %C[%0, %8] : !C, !c
  %r0 = vector.contract #flat %a, %b0, %c0 : !a, !b into !c
  %r1 = vector.contract #flat %a, %b1, %c1 : !a, !b into !c
  vector.print %r0 : !c
  vector.store %r0, %C[%0, %0] : !C, !c
  vector.store %r1, %C[%0, %8] : !C, !c
  return
}

// RUN: tilescope why %s -p 'tile-contract-to-dot{target=sapphirerapids}' --line %(line+10) --json | FileCheck %s --check-prefix=TOO-FAR-APART
// TOO-FAR-APART: it has no partner
func.func @too_far_apart(%a: !a, %B: !B, %C: !C) {
  %0 = arith.constant 0 : index
  %8 = arith.constant 8 : index
  %16 = arith.constant 16 : index
  %b0 = vector.load %B[%0, %0] : !B, !b
  %b1 = vector.load %B[%0, %16] : !B, !b
  %c0 = vector.load %C[%0, %0] : !C, !c
  %c1 = vector.load %C[%0, %8] : !C, !c
  %r0 = vector.contract #flat %a, %b0, %c0 : !a, !b into !c
  %r1 = vector.contract #flat %a, %b1, %c1 : !a, !b into !c
  vector.store %r0, %C[%0, %0] : !C, !c
  vector.store %r1, %C[%0, %8] : !C, !c
  return
}

// On tensors, with the rows on the left and a unit batch dimension.
// RUN: tilescope check %s -p 'tile-contract-to-dot{target=sapphirerapids}' --entry transposed
// CHECK-LABEL:   @transposed
// CHECK-COUNT-2: x86vector.avx512.dot
#transposed = {
  indexing_maps = [affine_map<(b, m, n, k) -> (b, k, m)>, affine_map<(b, m, n, k) -> (b, k, n)>,
                   affine_map<(b, m, n, k) -> (m, n)>],
  iterator_types = ["reduction", "parallel", "parallel", "reduction"]}
func.func @transposed(%A: tensor<1x2x19xbf16>, %b: vector<1x2x1xbf16>, %C: tensor<16x1xf32>) -> tensor<16x1xf32> {
  %0 = arith.constant 0 : index
  %3 = arith.constant 3 : index
  %8 = arith.constant 8 : index
  %11 = arith.constant 11 : index
  %narrow = ub.poison : bf16
  %wide = ub.poison : f32
  %a0 = vector.transfer_read %A[%0, %0, %3], %narrow : tensor<1x2x19xbf16>, vector<1x2x8xbf16>
  %a1 = vector.transfer_read %A[%0, %0, %11], %narrow : tensor<1x2x19xbf16>, vector<1x2x8xbf16>
  %c0 = vector.transfer_read %C[%0, %0], %wide : tensor<16x1xf32>, vector<8x1xf32>
  %c1 = vector.transfer_read %C[%8, %0], %wide : tensor<16x1xf32>, vector<8x1xf32>
  %r0 = vector.contract #transposed %a0, %b, %c0 : vector<1x2x8xbf16>, vector<1x2x1xbf16> into vector<8x1xf32>
  %half = vector.transfer_write %r0, %C[%0, %0] : vector<8x1xf32>, tensor<16x1xf32>
  %r1 = vector.contract #transposed %a1, %b, %c1 : vector<1x2x8xbf16>, vector<1x2x1xbf16> into vector<8x1xf32>
  %whole = vector.transfer_write %r1, %half[%8, %0] : vector<8x1xf32>, tensor<16x1xf32>
  return %whole : tensor<16x1xf32>
}
