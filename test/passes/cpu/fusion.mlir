// RUN: tilescope show %S/../../../samples/matmul_f32.mlir -p 'host{target=znver4}' --step tile-free-buffers | FileCheck %s

// The fill, the bias and the ReLU need no buffer and no loop of their own, and the signature keeps
// its arguments and its result.
// CHECK: func.func @layer(%arg0: memref<96x128xf32>, %arg1: memref<128x192xf32>, %arg2: memref<192xf32>) -> memref<96x192xf32>
// CHECK-NOT: linalg.
// CHECK: memref.alloc() {{.*}} memref<96x192xf32>
// CHECK-NOT: {{linalg\.|memref.alloc|memref.copy}}
// CHECK: %{{.*}}:24 = scf.for
// CHECK: arith.maximumf {{.*}} vector<6x64xf32>
// CHECK-NEXT: memref.subview
// CHECK-NEXT: vector.transfer_write
// CHECK-NOT: {{linalg\.|memref.alloc|memref.copy}}
