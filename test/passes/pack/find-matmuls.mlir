// RUN: tilescope-opt %s --tile-find-matmuls --mlir-print-local-scope | FileCheck %s
// RUN: tilescope why %s -p tile-find-matmuls --json | FileCheck %s --check-prefix=WHY
// RUN: tilescope check %s -p tile-find-matmuls

// CHECK-LABEL: @of_a_transpose
// CHECK-NEXT:  linalg.generic {{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>, {{.*}} -> (d0, d1)>]{{.*}} ins(%arg0, %arg1 :
func.func @of_a_transpose(%a: tensor<3x5xf32>, %b: tensor<7x5xf32>, %c: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %empty = tensor.empty() : tensor<5x7xf32>
  %t = linalg.transpose ins(%b : tensor<7x5xf32>) outs(%empty : tensor<5x7xf32>) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %t : tensor<3x5xf32>, tensor<5x7xf32>) outs(%c : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %r : tensor<3x7xf32>
}

// CHECK-LABEL:   @on_buffers
// CHECK-COUNT-3: bufferization.to_tensor
// CHECK-NEXT:    %[[R:.*]] = linalg.generic
// CHECK:         bufferization.materialize_in_destination %[[R]] in writable %arg2
func.func @on_buffers(%a: memref<3x5xf32>, %b: memref<5x7xf32>, %c: memref<3x7xf32>) {
  linalg.matmul ins(%a, %b : memref<3x5xf32>, memref<5x7xf32>) outs(%c : memref<3x7xf32>)
  return
}

// CHECK-LABEL: @dilated
// CHECK:       linalg.generic {{.*}} -> (d0, d1 + d3 * 2, d2 + d4 * 2, d5)>{{.*}} outs({{.*}} : tensor<1x4x5x2x2x2xf32>)
// CHECK:       linalg.generic {{.*}} tensor<20x8xf32>, tensor<8x3xf32>) outs({{.*}} : tensor<20x3xf32>)
func.func @dilated(%in: tensor<1x6x7x2xf32>, %w: tensor<2x2x2x3xf32>, %out: tensor<1x4x5x3xf32>) -> tensor<1x4x5x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<2> : tensor<2xi64>}
      ins(%in, %w : tensor<1x6x7x2xf32>, tensor<2x2x2x3xf32>) outs(%out : tensor<1x4x5x3xf32>) -> tensor<1x4x5x3xf32>
  return %r : tensor<1x4x5x3xf32>
}

// CHECK-LABEL:   @quantized
// CHECK-COUNT-2: "reduction"{{.*}} outs({{.*}} : tensor<{{[37]}}xi32>)
// CHECK:         arith.subi
// CHECK:         linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<3x5xi8>, tensor<5x7xi8>)
// CHECK-NOT:     arith.subi
// CHECK:         return
func.func @quantized(%a: tensor<3x5xi8>, %b: tensor<5x7xi8>, %za: i32, %zb: i32, %c: tensor<3x7xi32>) -> tensor<3x7xi32> {
  %r = linalg.quantized_matmul ins(%a, %b, %za, %zb : tensor<3x5xi8>, tensor<5x7xi8>, i32, i32) outs(%c : tensor<3x7xi32>) -> tensor<3x7xi32>
  return %r : tensor<3x7xi32>
}

// CHECK-LABEL: @depthwise
// CHECK-NEXT:  linalg.depthwise_conv_2d_nhwc_hwc
// WHY:         each window meets one filter
func.func @depthwise(%in: tensor<1x6x7x2xf32>, %w: tensor<2x2x2xf32>, %out: tensor<1x5x6x2xf32>) -> tensor<1x5x6x2xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc ins(%in, %w : tensor<1x6x7x2xf32>, tensor<2x2x2xf32>) outs(%out : tensor<1x5x6x2xf32>) -> tensor<1x5x6x2xf32>
  return %r : tensor<1x5x6x2xf32>
}
