// RUN: tilescope-opt %s --tile-offset-int8=target=cascadelake | FileCheck %s
// RUN: tilescope check %s -p 'tile-offset-int8{target=cascadelake}'
// RUN: tilescope-opt %s --tile-offset-int8=target=haswell | FileCheck %s --check-prefix=KEPT
// RUN: tilescope why %s -p 'tile-offset-int8{target=haswell}' --json | FileCheck %s --check-prefix=REASON

// KEPT:   linalg.matmul ins(%arg0, %arg1
// REASON: haswell has no vpdpbusd

// CHECK-LABEL: @signed
// CHECK:       %[[FLIPPED:.*]] = linalg.generic {{.*}} ins(%arg1 :
// CHECK:       arith.xori %{{.*}}, %c-128_i8
// CHECK:       %[[ROWS:.*]] = linalg.generic {{.*}} ins(%arg0 : tensor<9x5xi8>) outs(%{{.*}} : tensor<9xi32>)
// CHECK:       %[[CORRECTED:.*]] = linalg.generic {{.*}} ins(%arg2, %[[ROWS]] :
// CHECK:       arith.muli %{{.*}}, %c-128_i32
// CHECK:       linalg.generic {{.*}} ins(%arg0, %[[FLIPPED]] : {{.*}}) outs(%[[CORRECTED]] :
// CHECK:       arith.extsi
// CHECK-NEXT:  arith.extui
func.func @signed(%a: tensor<9x5xi8>, %b: tensor<5x7xi8>, %c: tensor<9x7xi32>) -> tensor<9x7xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<9x5xi8>, tensor<5x7xi8>) outs(%c : tensor<9x7xi32>) -> tensor<9x7xi32>
  return %r : tensor<9x7xi32>
}
