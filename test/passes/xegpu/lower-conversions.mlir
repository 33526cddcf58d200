// RUN: not tilescope-opt %s --tile-xegpu-lower-conversions=level=subgroup --split-input-file 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REFUSED < %t

#rows = #xegpu.layout<sg_layout = [2, 1], sg_data = [8, 32]>
#columns = #xegpu.layout<sg_layout = [1, 2], sg_data = [16, 16]>
// CHECK-LABEL: @exchange(
// CHECK:       %[[SHARED:.*]] = xegpu.create_mem_desc {{.*}} memref<2048xi8, 3>
// CHECK-NEXT:  xegpu.store_matrix %arg0, %[[SHARED]][0, 0] {{.*}}sg_layout = [2, 1]
// CHECK-NEXT:  gpu.barrier
// CHECK-NEXT:  %[[R:.*]] = xegpu.load_matrix %[[SHARED]][0, 0] {{.*}}sg_layout = [1, 2]
// CHECK-NEXT:  gpu.return %[[R]]
gpu.module @m {
  gpu.func @exchange(%v: vector<16x32xf32>) -> vector<16x32xf32> {
    %r = xegpu.convert_layout %v <{input_layout = #rows, target_layout = #columns}> : vector<16x32xf32>
    gpu.return %r : vector<16x32xf32>
  }
}

// -----

#rows = #xegpu.layout<sg_layout = [2, 1], sg_data = [8, 32]>
#columns = #xegpu.layout<sg_layout = [1, 2], sg_data = [16, 16]>
gpu.module @m {
  gpu.func @some_subgroups(%v: vector<16x32xf32>, %t: !xegpu.tensor_desc<16x32xf32, #columns>, %taken: i1) {
    scf.if %taken {
      // REFUSED: it needs a barrier, and only the subgroups of an sg_id_range get here
      %r = xegpu.convert_layout %v <{input_layout = #rows, target_layout = #columns}> : vector<16x32xf32>
      xegpu.store_nd %r, %t[0, 0] : vector<16x32xf32>, !xegpu.tensor_desc<16x32xf32, #columns>
    } {sg_id_range = #xegpu.range<[0, 2]>}
    gpu.return
  }
}
