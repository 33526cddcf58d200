// RUN: tilescope-opt %s --tile-vnni-pack | FileCheck %s
// The second run recognises what the first made.
// RUN: tilescope-opt %s --tile-vnni-pack --tile-vnni-pack | FileCheck %s
// RUN: tilescope why %s -p tile-vnni-pack,tile-vnni-pack | FileCheck %s --check-prefix=WHY

// WHY-DAG: it is in VNNI layout already, with groups of 4
// WHY-DAG: its inputs are f32 and f32

// CHECK-LABEL: @half
// CHECK: tensor<8x6xf16> -> tensor<8x3x2xf16>
// CHECK: tensor<6x16xf16> -> tensor<3x16x2xf16>
// CHECK-NOT: linalg.pack
// CHECK: iterator_types = ["parallel", "parallel", "reduction", "reduction"]
func.func @half(%a: tensor<8x6xf16>, %b: tensor<6x16xf16>, %c: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<8x6xf16>, tensor<6x16xf16>) outs(%c : tensor<8x16xf32>) -> tensor<8x16xf32>
  return %r : tensor<8x16xf32>
}

// CHECK-LABEL: @transposedBytes
// CHECK: padding_value{{.*}} tensor<8x7xi8> -> tensor<8x2x4xi8>
// CHECK: padding_value{{.*}} outer_dims_perm = [1, 0] {{.*}} tensor<16x7xi8> -> tensor<2x16x4xi8>
// CHECK-NOT: linalg.pack
func.func @transposedBytes(%a: tensor<8x7xi8>, %b: tensor<16x7xi8>, %c: tensor<8x16xi32>) -> tensor<8x16xi32> {
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<8x7xi8>, tensor<16x7xi8>) outs(%c : tensor<8x16xi32>) -> tensor<8x16xi32>
  return %r : tensor<8x16xi32>
}

// CHECK-LABEL: @single
// CHECK-NEXT: linalg.matmul
func.func @single(%a: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}
