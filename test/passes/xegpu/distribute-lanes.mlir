// RUN: tilescope-opt %s --tile-xegpu-distribute-lanes --split-input-file --verify-diagnostics | FileCheck %s

// Each of the 16 lanes holds a column.
// CHECK-LABEL: @negate
// CHECK:       %[[V:.*]] = xegpu.load_nd {{.*}} -> vector<8xf32>
// CHECK-NEXT:  %[[R:.*]] = arith.negf %[[V]] : vector<8xf32>
// CHECK-NEXT:  xegpu.store_nd %[[R]],
!t = !xegpu.tensor_desc<8x16xf32>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @negate(%m: memref<8x16xf32>) kernel {
    %t = xegpu.create_nd_tdesc %m : memref<8x16xf32> -> !t
    %v = xegpu.load_nd %t[0, 0] : !t -> vector<8x16xf32>
    %r = arith.negf %v : vector<8x16xf32>
    xegpu.store_nd %r, %t[0, 0] : vector<8x16xf32>, !t
    gpu.return
  }
}

// -----

!t = !xegpu.tensor_desc<64x64xf32>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @uncut(%m: memref<64x64xf32>) kernel {
    %t = xegpu.create_nd_tdesc %m : memref<64x64xf32> -> !t
    // expected-error @below {{cut it into tiles first}}
    %v = xegpu.load_nd %t[0, 0] : !t -> vector<64x64xf32>
    xegpu.store_nd %v, %t[0, 0] : vector<64x64xf32>, !t
    gpu.return
  }
}
