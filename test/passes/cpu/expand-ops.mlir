// RUN: tilescope-opt %s --tile-expand-ops | FileCheck %s
// RUN: tilescope-opt %s --tile-expand-ops=native-bf16 | FileCheck %s --check-prefix=NATIVE

// CHECK-LABEL: @erf(
// CHECK-NEXT:  %[[R:.*]] = call @erff(%arg0)
// CHECK-NEXT:  return %[[R]]
func.func @erf(%x: f32) -> f32 {
  %r = math.erf %x : f32
  return %r : f32
}

// A CPU that rounds to bf16 itself keeps the op.
// CHECK-LABEL:  @round
// CHECK-NOT:    arith.truncf
// CHECK:        arith.bitcast %{{.*}} : i16 to bf16
// NATIVE-LABEL: @round
// NATIVE-NEXT:  arith.truncf %arg0 : f32 to bf16
func.func @round(%x: f32) -> bf16 {
  %r = arith.truncf %x : f32 to bf16
  return %r : bf16
}

// CHECK-LABEL: @copies
// CHECK-COUNT-2: scf.for
// CHECK:         memref.store %{{.*}}, %arg1[
// CHECK:         memref.copy %arg0, %arg2
func.func @copies(%a: memref<3x5xf32>, %strided: memref<3x5xf32, strided<[7, 1]>>, %dense: memref<3x5xf32>) {
  memref.copy %a, %strided : memref<3x5xf32> to memref<3x5xf32, strided<[7, 1]>>
  memref.copy %a, %dense : memref<3x5xf32> to memref<3x5xf32>
  return
}
