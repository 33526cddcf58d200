// RUN: tilescope-opt %s --tile-sme-transpose-operands --mlir-print-local-scope | FileCheck %s
// RUN: tilescope why %s -p tile-sme-transpose-operands --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @plain
// CHECK:       %[[A:.*]] = linalg.transpose ins(%arg0 : tensor<3x5xf32>) outs(%{{.*}} : tensor<5x3xf32>)
// CHECK-NEXT:  linalg.matmul {{.*}} -> (d2, d0)>, {{.*}} -> (d2, d1)>, {{.*}} ins(%[[A]], %arg1 :
func.func @plain(%a: tensor<3x5xf32>, %b: tensor<5x7xf32>, %c: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x5xf32>, tensor<5x7xf32>) outs(%c : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %r : tensor<3x7xf32>
}

// CHECK-LABEL: @words
// CHECK-NEXT:  linalg.matmul ins(%arg0, %arg1
// WHY:         SME has no outer product of i32 into i32
func.func @words(%a: tensor<3x5xi32>, %b: tensor<5x7xi32>, %c: tensor<3x7xi32>) -> tensor<3x7xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x5xi32>, tensor<5x7xi32>) outs(%c : tensor<3x7xi32>) -> tensor<3x7xi32>
  return %r : tensor<3x7xi32>
}
