// RUN: tilescope-opt %s --tile-sme-vectorize | FileCheck %s

// CHECK-LABEL: @tile
// CHECK:       %[[SUM:.*]] = scf.for %[[K:.*]] = %c0 to %c5 step %c2
// CHECK-NEXT:  %[[LEFT:.*]] = arith.subi %c5, %[[K]]
// CHECK-NEXT:  %[[ROWS:.*]] = vector.create_mask %c3, %[[LEFT]] : vector<[8]x2xi1>
// CHECK-NEXT:  vector.transfer_read %arg0[%c0, %[[K]]], %{{.*}}, %[[ROWS]] {{.*}} vector<2x[8]xf16>
// CHECK:       %[[COLUMNS:.*]] = vector.create_mask %[[LEFT]], %c7 : vector<2x[8]xi1>
// CHECK-NEXT:  vector.transfer_read %arg1[%[[K]], %c0], %{{.*}}, %[[COLUMNS]]
// CHECK:       vector.mask {{.*}} vector.contract {{.*}} into vector<[8]x[8]xf32>
// CHECK:       %[[EDGE:.*]] = vector.create_mask %c3, %c7 : vector<[8]x[8]xi1>
// CHECK-NEXT:  vector.transfer_write %[[SUM]], %arg2[%c0, %c0], %[[EDGE]]
func.func @tile(%a: memref<3x5xf16>, %b: memref<5x7xf16>, %c: memref<3x7xf32>) {
  linalg.matmul {tile.scalable_shape = array<i64: 8, 8>} ins(%a, %b : memref<3x5xf16>, memref<5x7xf16>) outs(%c : memref<3x7xf32>)
  return
}

// Only what tile-sme-tile has marked is known to fit a tile.
// CHECK-LABEL: @unmarked
// CHECK-NEXT:  linalg.matmul
func.func @unmarked(%a: tensor<3x5xf16>, %b: tensor<5x7xf16>, %c: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x5xf16>, tensor<5x7xf16>) outs(%c : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %r : tensor<3x7xf32>
}
