// RUN: tilescope-opt %s --tile-sme-mask-bounds | FileCheck %s
// RUN: tilescope why %s -p tile-sme-mask-bounds --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @may_overrun
// CHECK:       %[[LEFT:.*]] = arith.subi %c7, %arg1
// CHECK-NEXT:  %[[LENGTH:.*]] = arith.minsi %c4_vscale, %[[LEFT]]
// CHECK-NEXT:  %[[MASK:.*]] = vector.create_mask %[[LENGTH]]
// CHECK-NEXT:  vector.transfer_read %arg0[%arg1], %arg2, %[[MASK]] {in_bounds = [true]}
func.func @may_overrun(%m: memref<7xf32>, %i: index, %pad: f32) -> vector<[4]xf32> {
  %v = vector.transfer_read %m[%i], %pad : memref<7xf32>, vector<[4]xf32>
  return %v : vector<[4]xf32>
}

// CHECK-LABEL: @fixed
// CHECK-NEXT:  vector.transfer_read %arg0[%arg1], %arg2 :
func.func @fixed(%m: memref<7xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %v = vector.transfer_read %m[%i], %pad : memref<7xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// CHECK-LABEL: @passes_through
// CHECK-NEXT:  vector.mask %arg3, %arg4 { vector.transfer_read %arg0[%arg1], %arg2 :
// WHY:         its vector.mask gives other values to inactive lanes than its padding
func.func @passes_through(%m: memref<7xf32>, %i: index, %pad: f32, %mask: vector<[4]xi1>, %other: vector<[4]xf32>) -> vector<[4]xf32> {
  %v = vector.mask %mask, %other {
    vector.transfer_read %m[%i], %pad : memref<7xf32>, vector<[4]xf32>
  } : vector<[4]xi1> -> vector<[4]xf32>
  return %v : vector<[4]xf32>
}
