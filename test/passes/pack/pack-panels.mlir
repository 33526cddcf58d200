// RUN: tilescope-opt %s --tile-pack-panels='target=haswell width=16' | FileCheck %s
// RUN: tilescope why %s -p 'tile-pack-panels{target=haswell width=16}' --json | FileCheck %s --check-prefix=WHY
// RUN: tilescope check %s -p 'tile-pack-panels{target=haswell width=16}' --entry uneven

// CHECK-LABEL: @uneven
// CHECK:       %[[B:.*]] = linalg.pack %arg1 padding_value{{.*}} tensor<5x40xf32> -> tensor<3x5x16xf32>
// CHECK:       %[[R:.*]] = linalg.generic {{.*}} ins(%arg0, %[[B]] :
// CHECK:       linalg.unpack %[[R]] {{.*}} -> tensor<9x40xf32>
func.func @uneven(%a: tensor<9x5xf32>, %b: tensor<5x40xf32>, %c: tensor<9x40xf32>) -> tensor<9x40xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<9x5xf32>, tensor<5x40xf32>) outs(%c : tensor<9x40xf32>) -> tensor<9x40xf32>
  return %r : tensor<9x40xf32>
}

// CHECK-LABEL: @matrix_times_vector
// CHECK-NEXT:  linalg.matvec
// WHY:         M is 1 and K is innermost in both inputs, so they are best read as they are
func.func @matrix_times_vector(%a: tensor<9x70xf32>, %b: tensor<70xf32>, %c: tensor<9xf32>) -> tensor<9xf32> {
  %r = linalg.matvec ins(%a, %b : tensor<9x70xf32>, tensor<70xf32>) outs(%c : tensor<9xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
