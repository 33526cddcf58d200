// RUN: tilescope-opt %s --tile-xegpu-transpose-words | FileCheck %s

#down = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 2], order = [0, 1]>
#along = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 2]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  // CHECK-LABEL: @transposed
  // CHECK:       xegpu.load_nd {{.*}} -> vector<16x8xi32>
  // CHECK:       vector.bitcast {{.*}} to vector<16x16xf16>
  gpu.func @transposed(%in: memref<48x64xf16>) -> vector<16x16xf16> {
    %c0 = arith.constant 0 : index
    %t = xegpu.create_nd_tdesc %in : memref<48x64xf16> -> !xegpu.tensor_desc<16x16xf16, #down>
    %v = xegpu.load_nd %t[%c0, %c0] {layout = #down} : !xegpu.tensor_desc<16x16xf16, #down> -> vector<16x16xf16>
    gpu.return %v : vector<16x16xf16>
  }

  // CHECK-LABEL: @wide_bytes
  // CHECK-NOT:   array_length
  // CHECK:       xegpu.load_nd {{.*}} -> vector<8x32xi8>
  gpu.func @wide_bytes(%in: memref<48x64xi8>) -> vector<8x32xi8> {
    %t = xegpu.create_nd_tdesc %in : memref<48x64xi8> -> !xegpu.tensor_desc<8x32xi8, #along>
    %v = xegpu.load_nd %t[0, 0] {layout = #along} : !xegpu.tensor_desc<8x32xi8, #along> -> vector<8x32xi8>
    gpu.return %v : vector<8x32xi8>
  }
}
