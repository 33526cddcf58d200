// RUN: tilescope-opt %s --tile-xegpu-lower-reductions --split-input-file --verify-diagnostics | FileCheck %s

#rows = #xegpu.layout<sg_layout = [2, 1], sg_data = [8, 32]>
gpu.module @m {
  // CHECK-LABEL: @across
  // CHECK:       %[[PARTS:.*]] = vector.multi_reduction <add>, {{.*}} [1] : vector<2x8x32xf32> to vector<2x32xf32>
  // CHECK-NEXT:  %[[SHARED:.*]] = xegpu.convert_layout %[[PARTS]] {{.*}} target_layout = {{.*}}sg_data = [2, 32]
  // CHECK-NEXT:  vector.multi_reduction <add>, %[[SHARED]], %arg1 {{.*}} [0] : vector<2x32xf32> to vector<32xf32>
  gpu.func @across(%t: !xegpu.tensor_desc<16x32xf32, #rows>, %start: vector<32xf32>) -> vector<32xf32> {
    %v = xegpu.load_nd %t[0, 0] {layout = #rows} : !xegpu.tensor_desc<16x32xf32, #rows> -> vector<16x32xf32>
    %r = vector.multi_reduction <add>, %v, %start {layout_result_0 = #xegpu.slice<#rows, dims = [0]>} [0] : vector<16x32xf32> to vector<32xf32>
    gpu.return %r : vector<32xf32>
  }

  // Each subgroup has whole rows.
  // CHECK-LABEL: @within
  // CHECK-NEXT:  %[[V:.*]] = xegpu.load_nd
  // CHECK-NEXT:  vector.multi_reduction <add>, %[[V]], %arg1
  // CHECK-NEXT:  gpu.return
  gpu.func @within(%t: !xegpu.tensor_desc<16x32xf32, #rows>, %start: vector<16xf32>) -> vector<16xf32> {
    %v = xegpu.load_nd %t[0, 0] {layout = #rows} : !xegpu.tensor_desc<16x32xf32, #rows> -> vector<16x32xf32>
    %r = vector.multi_reduction <add>, %v, %start {layout_result_0 = #xegpu.slice<#rows, dims = [1]>} [1] : vector<16x32xf32> to vector<16xf32>
    gpu.return %r : vector<16xf32>
  }
}
