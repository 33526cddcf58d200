// RUN: tilescope-opt %s --tile-sme-outer-products | FileCheck %s

#transposed_lhs = {
  indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]}

// CHECK-LABEL: @scalable
// CHECK-NEXT:  %[[A0:.*]] = vector.extract %arg0[0]
// CHECK-NEXT:  %[[B0:.*]] = vector.extract %arg1[0]
// CHECK-NEXT:  %[[SUM:.*]] = vector.outerproduct %[[A0]], %[[B0]], %arg2
// CHECK-NEXT:  %[[A1:.*]] = vector.extract %arg0[1]
// CHECK-NEXT:  %[[B1:.*]] = vector.extract %arg1[1]
// CHECK-NEXT:  vector.outerproduct %[[A1]], %[[B1]], %[[SUM]]
func.func @scalable(%a: vector<2x[4]xf32>, %b: vector<2x[8]xf32>, %c: vector<[4]x[8]xf32>) -> vector<[4]x[8]xf32> {
  %r = vector.contract #transposed_lhs %a, %b, %c : vector<2x[4]xf32>, vector<2x[8]xf32> into vector<[4]x[8]xf32>
  return %r : vector<[4]x[8]xf32>
}

// CHECK-LABEL: @fixed
// CHECK-NEXT:  vector.contract
func.func @fixed(%a: vector<2x4xf32>, %b: vector<2x8xf32>, %c: vector<4x8xf32>) -> vector<4x8xf32> {
  %r = vector.contract #transposed_lhs %a, %b, %c : vector<2x4xf32>, vector<2x8xf32> into vector<4x8xf32>
  return %r : vector<4x8xf32>
}
