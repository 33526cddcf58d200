// RUN: tilescope-opt %s --tile-sme-tile | FileCheck %s
// RUN: tilescope why %s -p tile-sme-tile --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @single
// CHECK:       scf.for %{{.*}} = %c0 to %c30 step %c8_vscale
// CHECK-NEXT:  scf.for %{{.*}} = %c0 to %c70 step %c8_vscale
// CHECK:       linalg.matmul {tile.scalable_shape = array<i64: 8, 8>} {{.*}} tensor<?x5xf32>, tensor<5x?xf32>)
func.func @single(%a: tensor<30x5xf32>, %b: tensor<5x70xf32>, %c: tensor<30x70xf32>) -> tensor<30x70xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<30x5xf32>, tensor<5x70xf32>) outs(%c : tensor<30x70xf32>) -> tensor<30x70xf32>
  return %r : tensor<30x70xf32>
}

// CHECK-LABEL: @matrix_times_vector
// CHECK-NEXT:  linalg.matvec ins(%arg0, %arg1
// WHY:         it has 1 m, 0 n and 1 k loops; an outer product needs one of each
func.func @matrix_times_vector(%a: memref<9x7xf32>, %b: memref<7xf32>, %c: memref<9xf32>) {
  linalg.matvec ins(%a, %b : memref<9x7xf32>, memref<7xf32>) outs(%c : memref<9xf32>)
  return
}
