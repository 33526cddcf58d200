// RUN: tilescope-opt %s --tile-widen-inputs=target=haswell | FileCheck %s
// RUN: tilescope-opt %s --tile-widen-inputs=target=cooperlake | FileCheck %s --check-prefix=KEPT
// RUN: tilescope why %s -p 'tile-widen-inputs{target=cooperlake}' --json | FileCheck %s --check-prefix=REASON

// KEPT:   linalg.matmul ins(%arg0, %arg1
// REASON: cooperlake has a dot product for bf16

// CHECK-LABEL: @half
// CHECK:       %[[A:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<9x5xbf16>) outs(%{{.*}} : tensor<9x5xf32>)
// CHECK:       %[[B:.*]] = linalg.generic {{.*}} ins(%arg1 : tensor<5x7xbf16>) outs(%{{.*}} : tensor<5x7xf32>)
// CHECK:       linalg.generic {{.*}} ins(%[[A]], %[[B]] : {{.*}}) outs(%arg2 :
// CHECK-NOT:   arith.extf
func.func @half(%a: tensor<9x5xbf16>, %b: tensor<5x7xbf16>, %c: tensor<9x7xf32>) -> tensor<9x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<9x5xbf16>, tensor<5x7xbf16>) outs(%c : tensor<9x7xf32>) -> tensor<9x7xf32>
  return %r : tensor<9x7xf32>
}
