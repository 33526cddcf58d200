// RUN: tilescope-opt %s --tile-contract-to-dot=target=sapphirerapids | FileCheck %s --check-prefixes=CHECK,WIDE
// RUN: tilescope-opt %s --tile-contract-to-dot=target=arrowlake | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: tilescope-opt %s --host | FileCheck %s --check-prefix=LOWERED

// LOWERED-NOT: vector.{{[a-z]}}

#vnni = {indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>, affine_map<(m, n, k, v) -> (m, n)>],
         iterator_types = ["parallel", "parallel", "reduction", "reduction"]}

// CHECK-LABEL: @twoRegistersWide
// WIDE-COUNT-2: x86vector.avx512.dot {{.*}} vector<32xbf16> -> vector<16xf32>
// NARROW-COUNT-8: vector.fma {{.*}} vector<8xf32>
// CHECK-NOT: vector.contract
func.func @twoRegistersWide(%a: vector<1x1x2xbf16>, %b: vector<1x32x2xbf16>, %c: vector<1x32xf32>) -> vector<1x32xf32> {
  %r = vector.contract #vnni %a, %b, %c : vector<1x1x2xbf16>, vector<1x32x2xbf16> into vector<1x32xf32>
  return %r : vector<1x32xf32>
}

// CHECK-LABEL: @signedBytes
// WIDE-COUNT-2: vpdpbusd.256
// WIDE: arith.subi
// NARROW: x86vector.avx.dot.i8
// CHECK-NOT: vector.contract
func.func @signedBytes(%a: vector<1x1x4xi8>, %b: vector<1x8x4xi8>, %c: vector<1x8xi32>) -> vector<1x8xi32> {
  %r = vector.contract #vnni %a, %b, %c : vector<1x1x4xi8>, vector<1x8x4xi8> into vector<1x8xi32>
  return %r : vector<1x8xi32>
}

// CHECK-LABEL: @masked
// CHECK: vector.mask {{.*}} vector.contract
func.func @masked(%a: vector<2x2x2xbf16>, %b: vector<2x4x2xbf16>, %c: vector<2x4xf32>, %mask: vector<2x4x2x2xi1>) -> vector<2x4xf32> {
  %r = vector.mask %mask { vector.contract #vnni %a, %b, %c : vector<2x2x2xbf16>, vector<2x4x2xbf16> into vector<2x4xf32> } : vector<2x4x2x2xi1> -> vector<2x4xf32>
  return %r : vector<2x4xf32>
}
