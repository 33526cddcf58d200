// RUN: tilescope-opt %s --tile-xegpu-repair='conflict=1 repair=1' --mlir-print-local-scope | FileCheck %s
// RUN: not tilescope-opt %s --tile-xegpu-repair=conflict=2 2>&1 | FileCheck %s --check-prefix=ABSENT

// ABSENT: there is no conflict 2: the IR has 1

// CHECK-LABEL: @copy
// CHECK:       %[[V:.*]] = xegpu.load_nd
// CHECK-NEXT:  %[[W:.*]] = xegpu.convert_layout %[[V]] <{input_layout = {{.*}}[8, 32]>, target_layout = {{.*}}[16, 16]>}>
// CHECK-NEXT:  xegpu.store_nd %[[W]],
#rows = #xegpu.layout<sg_layout = [2, 1], sg_data = [8, 32]>
#columns = #xegpu.layout<sg_layout = [1, 2], sg_data = [16, 16]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @copy(%from: memref<16x32xf32>, %to: memref<16x32xf32>) kernel {
    %in = xegpu.create_nd_tdesc %from : memref<16x32xf32> -> !xegpu.tensor_desc<16x32xf32, #rows>
    %out = xegpu.create_nd_tdesc %to : memref<16x32xf32> -> !xegpu.tensor_desc<16x32xf32, #columns>
    %v = xegpu.load_nd %in[0, 0] {layout = #rows} : !xegpu.tensor_desc<16x32xf32, #rows> -> vector<16x32xf32>
    xegpu.store_nd %v, %out[0, 0] {layout = #columns} : vector<16x32xf32>, !xegpu.tensor_desc<16x32xf32, #columns>
    gpu.return
  }
}
