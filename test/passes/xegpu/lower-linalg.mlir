// RUN: tilescope-opt %s --tile-xegpu-lower-linalg | FileCheck %s
// RUN: tilescope why %s -p tile-xegpu-lower-linalg | FileCheck %s --check-prefix=WHY
// RUN: tilescope check %s -p tile-xegpu-lower-linalg

// CHECK-LABEL: gpu.func @reduce
// CHECK:       scf.for {{.*}} iter_args
// CHECK:       arith.addf
// CHECK-LABEL: gpu.func @map
// CHECK:       math.exp

// The temporary passes from one kernel to the next.
// CHECK-LABEL: func.func @sum_of_exponentials
// CHECK-NOT:   memref.alloc
// CHECK:       %[[SHARED:.*]] = gpu.alloc{{.*}} memref<5x70xf32>
// CHECK:       gpu.launch_func {{.*}}::@map {{.*}}%[[SHARED]] :
// CHECK:       gpu.launch_func {{.*}}::@reduce {{.*}}%[[SHARED]] :
// CHECK:       gpu.dealloc %[[SHARED]] :
func.func @sum_of_exponentials(%a: memref<5x70xf32>, %sums: memref<5xf32>) {
  %e = memref.alloc() : memref<5x70xf32>
  linalg.exp ins(%a : memref<5x70xf32>) outs(%e : memref<5x70xf32>)
  linalg.reduce { arith.addf } ins(%e : memref<5x70xf32>) outs(%sums : memref<5xf32>) dimensions = [1]
  return
}

// CHECK-LABEL: func.func @error_function(
// CHECK:       gpu.launch_func
func.func @error_function(%a: memref<9xf32>, %b: memref<9xf32>) {
  linalg.erf ins(%a : memref<9xf32>) outs(%b : memref<9xf32>)
  return
}

// CHECK-LABEL: func.func @error_function_of_doubles
// CHECK-NEXT:  linalg.erf
// WHY:         math.erf in its body has no form on the GPU
func.func @error_function_of_doubles(%a: memref<9xf64>, %b: memref<9xf64>) {
  linalg.erf ins(%a : memref<9xf64>) outs(%b : memref<9xf64>)
  return
}
