// RUN: tilescope-opt %s --tile-xegpu-prepare-launch --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @allocate
// CHECK-NEXT:  %[[TOKEN:.*]] = gpu.wait async
// CHECK-NEXT:  gpu.alloc host_shared () : memref<3xf32>
// CHECK-NEXT:  gpu.alloc async [%[[TOKEN]]] () : memref<5xf32>
func.func @allocate() -> (memref<3xf32>, memref<5xf32>) {
  %start = gpu.wait async
  %shared, %first = gpu.alloc async [%start] host_shared () : memref<3xf32>
  %own, %second = gpu.alloc async [%first] () : memref<5xf32>
  gpu.wait [%second]
  return %shared, %own : memref<3xf32>, memref<5xf32>
}

// -----

gpu.module @m {
  // expected-error @below {{argument 1 of @k is a descriptor, and SPIR-V has no type for one}}
  gpu.func @k(%i: index, %t: !xegpu.tensor_desc<8x16xf32>) kernel {
    gpu.return
  }
}
