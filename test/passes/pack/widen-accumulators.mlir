// RUN: tilescope-opt %s --tile-widen-accumulators | FileCheck %s
// RUN: tilescope why %s -p tile-widen-accumulators --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @narrow
// CHECK:       %[[WIDE:.*]] = linalg.generic {{.*}} ins(%arg2 : tensor<3x7xbf16>) outs(%{{.*}} : tensor<3x7xf32>)
// CHECK:       %[[SUM:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 : {{.*}}) outs(%[[WIDE]] :
// CHECK:       arith.addf {{.*}} : f32
// CHECK:       linalg.generic {{.*}} ins(%[[SUM]] :
// CHECK:       arith.truncf {{.*}} : f32 to bf16
func.func @narrow(%a: tensor<3x5xbf16>, %b: tensor<5x7xbf16>, %c: tensor<3x7xbf16>) -> tensor<3x7xbf16> {
  %r = linalg.matmul ins(%a, %b : tensor<3x5xbf16>, tensor<5x7xbf16>) outs(%c : tensor<3x7xbf16>) -> tensor<3x7xbf16>
  return %r : tensor<3x7xbf16>
}

// CHECK-LABEL: @wide
// CHECK-NEXT:  linalg.matmul
// WHY:         it accumulates in f32 already
func.func @wide(%a: tensor<3x5xbf16>, %b: tensor<5x7xbf16>, %c: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x5xbf16>, tensor<5x7xbf16>) outs(%c : tensor<3x7xf32>) -> tensor<3x7xf32>
  return %r : tensor<3x7xf32>
}
