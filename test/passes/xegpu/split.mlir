// RUN: tilescope-opt %s --tile-xegpu-split='layout-kind=subgroup always' --split-input-file --verify-diagnostics | FileCheck %s

#blocks = #xegpu.layout<sg_layout = [2, 3], sg_data = [8, 16]>
!t = !xegpu.tensor_desc<16x48xf32, #blocks>
// CHECK-LABEL: @negate
// CHECK:       %[[ID:.*]] = gpu.subgroup_id
// CHECK:       arith.remui %[[ID]], %c3
// CHECK:       %[[V:.*]] = xegpu.load_nd {{.*}} -> vector<8x16xf32>
// CHECK-NEXT:  %[[R:.*]] = arith.negf %[[V]] : vector<8x16xf32>
// CHECK:       xegpu.store_nd %[[R]], {{.*}} !xegpu.tensor_desc<8x16xf32>
gpu.module @m {
  gpu.func @negate(%m: memref<16x48xf32>) kernel {
    %t = xegpu.create_nd_tdesc %m : memref<16x48xf32> -> !t
    %v = xegpu.load_nd %t[0, 0] {layout = #blocks} : !t -> vector<16x48xf32>
    %r = arith.negf %v : vector<16x48xf32>
    xegpu.store_nd %r, %t[0, 0] {layout = #blocks} : vector<16x48xf32>, !t
    gpu.return
  }
}

// -----

#blocks = #xegpu.layout<sg_layout = [2, 3], sg_data = [8, 16]>
!t = !xegpu.tensor_desc<16x48xf32, #blocks>
gpu.module @m {
  gpu.func @column_sums(%m: memref<16x48xf32>) kernel {
    %t = xegpu.create_nd_tdesc %m : memref<16x48xf32> -> !t
    %v = xegpu.load_nd %t[0, 0] {layout = #blocks} : !t -> vector<16x48xf32>
    %zeros = arith.constant dense<0.0> : vector<48xf32>
    // expected-error @below {{dimension 0 spans subgroups; run tile-xegpu-lower-reductions first}}
    %sums = vector.multi_reduction <add>, %v, %zeros [0] : vector<16x48xf32> to vector<48xf32>
    %r = vector.broadcast %sums : vector<48xf32> to vector<16x48xf32>
    xegpu.store_nd %r, %t[0, 0] {layout = #blocks} : vector<16x48xf32>, !t
    gpu.return
  }
}
