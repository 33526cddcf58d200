// RUN: tilescope-opt %s --tile-vectorize=target=haswell | FileCheck %s
// RUN: tilescope why %s -p 'tile-vectorize{target=haswell}' --json | FileCheck %s --check-prefix=WHY
// RUN: tilescope check %s -p 'tile-vectorize{target=haswell}' --entry tile

// Three rows of two registers each.
// CHECK-LABEL:   @tile
// CHECK:         %{{.*}}:6 = scf.for %{{.*}} = %c0 to %c5 step %c1
// CHECK-COUNT-6: vector.contract {{.*}} : vector<1xf32>, vector<1x8xf32> into vector<8xf32>
// CHECK-NEXT:    scf.yield
// CHECK:         vector.transfer_write {{.*}} : vector<3x16xf32>, tensor<3x16xf32>
// CHECK-NEXT:    return
func.func @tile(%a: tensor<3x5xf32>, %b: tensor<5x16xf32>, %c: tensor<3x16xf32>) -> tensor<3x16xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x5xf32>, tensor<5x16xf32>) outs(%c : tensor<3x16xf32>) -> tensor<3x16xf32>
  return %r : tensor<3x16xf32>
}

// CHECK-LABEL: @untiled
// CHECK-NEXT:  linalg.matmul
// WHY:         tensor<70x40xf32> needs 350 accumulators, and the limit is 256; tile it first
func.func @untiled(%a: tensor<70x5xf32>, %b: tensor<5x40xf32>, %c: tensor<70x40xf32>) -> tensor<70x40xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<70x5xf32>, tensor<5x40xf32>) outs(%c : tensor<70x40xf32>) -> tensor<70x40xf32>
  return %r : tensor<70x40xf32>
}
