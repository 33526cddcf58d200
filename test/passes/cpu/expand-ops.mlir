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
