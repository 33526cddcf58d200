// RUN: tilescope-opt %s --tile-legalize | FileCheck %s
// RUN: tilescope why %s -p tile-legalize --json | FileCheck %s --check-prefix=WHY

// CHECK-NOT:   transform
// CHECK-LABEL: @sum
// CHECK:       linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<3x5xf32>, tensor<3x5xf32>)
// CHECK:       arith.addf {{.*}} : f32
// CHECK-NOT:   transform
func.func @sum(%a: tensor<3x5xf32>, %b: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = arith.addf %a, %b : tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}

// CHECK-LABEL:   @softmax_of_buffers
// CHECK-COUNT-4: linalg.generic
// CHECK:         memref.dealloc
func.func @softmax_of_buffers(%a: memref<3x5xf32>, %b: memref<3x5xf32>) {
  linalg.softmax dimension(1) ins(%a : memref<3x5xf32>) outs(%b : memref<3x5xf32>)
  return
}

// CHECK-LABEL: @softmax_into_a_buffer
// CHECK-NEXT:  linalg.softmax
// WHY:         one operand is a tensor, and the other a buffer
func.func @softmax_into_a_buffer(%a: tensor<3x5xf32>, %b: memref<3x5xf32>) {
  linalg.softmax dimension(1) ins(%a : tensor<3x5xf32>) outs(%b : memref<3x5xf32>)
  return
}
