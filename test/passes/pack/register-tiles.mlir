// RUN: tilescope-opt %s --tile-register-tiles='target=haswell tile-sizes=4,16' | FileCheck %s
// RUN: tilescope why %s -p 'tile-register-tiles{target=haswell tile-sizes=4,16}' --json | FileCheck %s --check-prefix=WHY
// RUN: tilescope check %s -p 'tile-register-tiles{target=haswell tile-sizes=4,16}' --entry uneven_rows

// CHECK-LABEL: @uneven_rows
// CHECK:       scf.for %[[ROW:.*]] = %c0 to %c8 step %c4
// CHECK:       scf.for %[[COLUMN:.*]] = %c0 to %c48 step %c16
// CHECK:       %[[TILE:.*]] = linalg.generic {{.*}} tensor<4x5xf32>, tensor<5x16xf32>)
// CHECK:       tensor.insert_slice %[[TILE]] into %{{.*}}[%[[ROW]], %[[COLUMN]]] [4, 16]
// CHECK:       scf.for %[[COLUMN:.*]] = %c0 to %c48 step %c16
// CHECK:       %[[REST:.*]] = linalg.generic {{.*}} tensor<2x5xf32>, tensor<5x16xf32>)
// CHECK:       tensor.insert_slice %[[REST]] into %{{.*}}[8, %[[COLUMN]]] [2, 16]
func.func @uneven_rows(%a: tensor<10x5xf32>, %b: tensor<5x48xf32>, %c: tensor<10x48xf32>) -> tensor<10x48xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<10x5xf32>, tensor<5x48xf32>) outs(%c : tensor<10x48xf32>) -> tensor<10x48xf32>
  return %r : tensor<10x48xf32>
}

// CHECK-LABEL: @prime_columns
// CHECK-NEXT:  linalg.matmul
// WHY:         no width from 8 to 16 divides its 37 columns; pack it first
func.func @prime_columns(%a: tensor<10x5xf32>, %b: tensor<5x37xf32>, %c: tensor<10x37xf32>) -> tensor<10x37xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<10x5xf32>, tensor<5x37xf32>) outs(%c : tensor<10x37xf32>) -> tensor<10x37xf32>
  return %r : tensor<10x37xf32>
}
