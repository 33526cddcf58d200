// RUN: tilescope-opt %s --tile-emulate-sme=svl=256 | FileCheck %s
// RUN: not tilescope-opt %s --tile-emulate-sme=svl=384 2>&1 | FileCheck %s --check-prefix=LENGTH

// LENGTH: a vector length of 384 bits does not exist

// CHECK-LABEL: @fill
// CHECK-NEXT:  %[[V:.*]] = vector.broadcast %arg2 : f32 to vector<8xf32>
// CHECK-NEXT:  vector.store %[[V]], %arg0[%arg1]
// CHECK-NEXT:  %[[SCALE:.*]] = arith.constant 2 : index
// CHECK-NEXT:  return %[[SCALE]]
func.func @fill(%m: memref<?xf32>, %i: index, %x: f32) -> index {
  %v = vector.broadcast %x : f32 to vector<[4]xf32>
  vector.store %v, %m[%i] : memref<?xf32>, vector<[4]xf32>
  %scale = vector.vscale
  return %scale : index
}
