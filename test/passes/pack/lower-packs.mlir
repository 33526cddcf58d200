// RUN: tilescope-opt %s --tile-lower-packs=lanes=8 | FileCheck %s
// RUN: tilescope check %s -p 'tile-lower-packs{lanes=8}' --entry panels
// RUN: not tilescope-opt %s --tile-lower-packs=lanes=3 2>&1 | FileCheck %s --check-prefix=LANES

// LANES: lanes is 3; it must be a power of two up to 64

// CHECK-LABEL: @panels
// CHECK:       scf.for %[[ROW:.*]] = %c0 to %c5 step %c1
// CHECK-NEXT:  scf.for %[[PANEL:.*]] = %c0 to %c2 step %c1
// CHECK-NEXT:  %[[COLUMN:.*]] = affine.apply #map(%[[PANEL]])
// CHECK-NEXT:  %[[V:.*]] = vector.transfer_read %arg0[%[[ROW]], %[[COLUMN]]]{{.*}} vector<8xf32>
// CHECK-NEXT:  vector.transfer_write %[[V]], %{{.*}}[%[[PANEL]], %[[ROW]], %c0]
func.func @panels(%plain: tensor<5x16xf32>, %into: tensor<2x5x8xf32>) -> tensor<2x5x8xf32> {
  %r = linalg.pack %plain outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [8]
      into %into : tensor<5x16xf32> -> tensor<2x5x8xf32>
  return %r : tensor<2x5x8xf32>
}

// Bits do not lie in a vector as they do in memory, so they move one at a time.
// CHECK-LABEL: @bits
// CHECK-NOT:   vector.
// CHECK:       linalg.generic
// CHECK:       tensor.extract %arg0
func.func @bits(%plain: tensor<16xi1>, %into: tensor<2x8xi1>) -> tensor<2x8xi1> {
  %r = linalg.pack %plain inner_dims_pos = [0] inner_tiles = [8] into %into : tensor<16xi1> -> tensor<2x8xi1>
  return %r : tensor<2x8xi1>
}
