// RUN: tilescope-opt %s --tile-xegpu-blocking | FileCheck %s

#tiled = #xegpu.layout<inst_data = [8, 16]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  // CHECK-LABEL:   @with_tiles
  // CHECK-COUNT-3: xegpu.store_nd {{.*}} vector<8x16xf32>
  gpu.func @with_tiles(%out: memref<24x16xf32>) kernel {
    %t = xegpu.create_nd_tdesc %out : memref<24x16xf32> -> !xegpu.tensor_desc<24x16xf32, #tiled>
    %v = arith.constant {layout_result_0 = #tiled} dense<2.0> : vector<24x16xf32>
    xegpu.store_nd %v, %t[0, 0] {layout = #tiled} : vector<24x16xf32>, !xegpu.tensor_desc<24x16xf32, #tiled>
    gpu.return
  }

  // MLIR's pass would remove the unused sum.
  // CHECK-LABEL: @without
  // CHECK:       arith.addf
  gpu.func @without(%out: memref<8x16xf32>) kernel {
    %t = xegpu.create_nd_tdesc %out : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    %v = arith.constant dense<2.0> : vector<8x16xf32>
    %unused = arith.addf %v, %v : vector<8x16xf32>
    xegpu.store_nd %v, %t[0, 0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    gpu.return
  }
}
