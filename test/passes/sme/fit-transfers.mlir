// RUN: tilescope-opt %s --tile-sme-fit-transfers | FileCheck %s
// RUN: tilescope why %s -p tile-sme-fit-transfers --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @in_a_batch
// CHECK:       %[[LEFT:.*]] = arith.subi %c7, %arg4
// CHECK-NEXT:  %[[COLUMNS:.*]] = arith.minsi %{{.*}}, %[[LEFT]]
// CHECK-NEXT:  %[[MASK:.*]] = vector.create_mask %c4_vscale, %[[COLUMNS]]
// CHECK:       %[[PLANE:.*]] = memref.subview %arg1[%arg2, 0, 0] {{.*}} to memref<?x?xf32
// CHECK-NEXT:  vector.transfer_write %arg0, %[[PLANE]][%arg3, %arg4], %[[MASK]] {in_bounds = [true, true]}
func.func @in_a_batch(%tile: vector<[4]x[4]xf32>, %m: memref<3x5x7xf32>, %b: index, %i: index, %j: index) {
  vector.transfer_write %tile, %m[%b, %i, %j] {in_bounds = [true, false]} : vector<[4]x[4]xf32>, memref<3x5x7xf32>
  return
}

// CHECK-LABEL: @any_mask
// CHECK-NEXT:  vector.transfer_write %arg0, %arg1[%arg2, %arg2], %arg3 :
// WHY:         its mask is not a box, as from vector.create_mask
func.func @any_mask(%tile: vector<[4]x[4]xf32>, %m: memref<5x7xf32>, %i: index, %mask: vector<[4]x[4]xi1>) {
  vector.transfer_write %tile, %m[%i, %i], %mask : vector<[4]x[4]xf32>, memref<5x7xf32>
  return
}
