// RUN: tilescope-opt %s --tile-xegpu-lower-matmul --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: gpu.func @matmul(%arg0: memref<9x64xf16>, %arg1: memref<64x64xf16>, %arg2: memref<9x64xf32>)
// CHECK:       %[[SUM:.*]] = scf.for %{{.*}} = %c0 to %c64 step %c32
// CHECK-NEXT:  %[[A:.*]] = xegpu.load_nd
// CHECK-NEXT:  %[[B:.*]] = xegpu.load_nd
// CHECK-NEXT:  xegpu.dpas %[[A]], %[[B]],
// CHECK:       xegpu.store_nd %[[SUM]],
// CHECK-LABEL: func.func @half
// CHECK-NOT:   linalg.matmul
// CHECK:       gpu.launch_func {{.*}}::@matmul
func.func @half(%a: memref<9x20xf16>, %b: memref<20x7xf16>, %c: memref<9x7xf32>) {
  linalg.matmul ins(%a, %b : memref<9x20xf16>, memref<20x7xf16>) outs(%c : memref<9x7xf32>)
  return
}

// -----

// CHECK-LABEL: func.func @double
// CHECK-NEXT:  linalg.matmul
func.func @double(%a: memref<9x20xf64>, %b: memref<20x7xf64>, %c: memref<9x7xf64>) {
  linalg.matmul ins(%a, %b : memref<9x20xf64>, memref<20x7xf64>) outs(%c : memref<9x7xf64>)
  return
}
