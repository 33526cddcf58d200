// RUN: tilescope-opt %s --tile-sme-follow-strides | FileCheck %s
// RUN: tilescope why %s -p tile-sme-follow-strides --json | FileCheck %s --check-prefix=WHY

!strided = memref<?x?xf32, strided<[?, 2]>>

// CHECK-LABEL: @strided
// CHECK:       scf.for %[[ROW:.*]] = %c0
// CHECK:       %[[LANES:.*]] = vector.transfer_read %arg0[%{{.*}}, %arg2]{{.*}} vector<[4]xf32>
// CHECK-NEXT:  arm_sme.insert_tile_slice %[[LANES]], %{{.*}}[%[[ROW]]]
// CHECK-NOT:   arm_sme.tile_load
func.func @strided(%m: !strided, %i: index, %j: index) -> vector<[4]x[4]xf32> {
  %tile = arm_sme.tile_load %m[%i, %j] : !strided, vector<[4]x[4]xf32>
  return %tile : vector<[4]x[4]xf32>
}

// CHECK-LABEL: @dense
// CHECK-NEXT:  arm_sme.tile_load
func.func @dense(%m: memref<?x?xf32>, %i: index) -> vector<[4]x[4]xf32> {
  %tile = arm_sme.tile_load %m[%i, %i] : memref<?x?xf32>, vector<[4]x[4]xf32>
  return %tile : vector<[4]x[4]xf32>
}

// CHECK-LABEL: @any_mask
// CHECK-NEXT:  arm_sme.tile_store
// WHY:         its mask is not a box, as from vector.create_mask
func.func @any_mask(%tile: vector<[4]x[4]xf32>, %m: !strided, %i: index, %mask: vector<[4]x[4]xi1>) {
  arm_sme.tile_store %tile, %m[%i, %i], %mask : !strided, vector<[4]x[4]xf32>
  return
}
