// RUN: tilescope-opt %s --tile-split-reduction=target=haswell | FileCheck %s
// RUN: tilescope why %s -p 'tile-split-reduction{target=haswell}' --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @long
// CHECK:       %[[SUM:.*]] = scf.for %[[K:.*]] = %c0 to %c7680 step %c2560 iter_args(%{{.*}} = %arg2)
// CHECK-NEXT:  tensor.extract_slice %arg0[0, %[[K]]] [50, 2560]
// CHECK-NEXT:  tensor.extract_slice %arg1[%[[K]], 0] [2560, 40]
// CHECK-NEXT:  linalg.generic
// CHECK:       tensor.extract_slice %arg0[0, 7680] [50, 2320]
// CHECK-NEXT:  tensor.extract_slice %arg1[7680, 0] [2320, 40]
// CHECK-NEXT:  linalg.generic {{.*}} outs(%[[SUM]] :
func.func @long(%a: tensor<50x10000xf32>, %b: tensor<10000x40xf32>, %c: tensor<50x40xf32>) -> tensor<50x40xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<50x10000xf32>, tensor<10000x40xf32>) outs(%c : tensor<50x40xf32>) -> tensor<50x40xf32>
  return %r : tensor<50x40xf32>
}

// CHECK-LABEL: @short
// CHECK-NEXT:  linalg.matmul
// WHY:         no reused panel is known to outgrow half of the 512 KiB level 2 cache
func.func @short(%a: tensor<50x100xf32>, %b: tensor<100x40xf32>, %c: tensor<50x40xf32>) -> tensor<50x40xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<50x100xf32>, tensor<100x40xf32>) outs(%c : tensor<50x40xf32>) -> tensor<50x40xf32>
  return %r : tensor<50x40xf32>
}
