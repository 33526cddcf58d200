// RUN: tilescope-opt %s --tile-xegpu-prepare=chip=pvc --split-input-file --verify-diagnostics | FileCheck %s

// Six subgroups of 16 lanes.
// CHECK:       gpu.module @m [#xevm.target<chip = "pvc">]
// CHECK-NEXT:  gpu.func @k
// CHECK-SAME:  intel_reqd_sub_group_size = 16 : i32, known_block_size = array<i32: 96, 1, 1>
!t = !xegpu.tensor_desc<16x48xf32, #xegpu.layout<sg_layout = [2, 3], sg_data = [8, 16]>>
gpu.module @m {
  gpu.func @k(%m: memref<16x48xf32>) kernel {
    %t = xegpu.create_nd_tdesc %m : memref<16x48xf32> -> !t
    xegpu.prefetch_nd %t[0, 0] : !t
    gpu.return
  }
}

// -----

!t = !xegpu.tensor_desc<16x48xf32, #xegpu.layout<sg_layout = [2, 3], sg_data = [8, 16]>>
gpu.module @m {
  // expected-error @below {{the layouts of @too_few are for 96 threads, and its known_block_size is}}
  gpu.func @too_few(%m: memref<16x48xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = xegpu.create_nd_tdesc %m : memref<16x48xf32> -> !t
    xegpu.prefetch_nd %t[0, 0] : !t
    gpu.return
  }
}
