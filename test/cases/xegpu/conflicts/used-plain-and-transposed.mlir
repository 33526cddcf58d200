// Lane conflict. Stock distribution succeeds and leaves gpu.warp_execute_on_lane_0 behind.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(gpu.module(xegpu-propagate-layout{layout-kind=lane},xegpu-subgroup-distribute,canonicalize,cse,loop-invariant-code-motion,cse,xegpu-vector-linearize,convert-xegpu-to-xevm,canonicalize,cse))'
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%A: memref<8x16xf16>, %B: memref<16x16xf16>, %D: memref<8x16xf32>, %E: memref<16x16xf16>) kernel {
    %c0 = arith.constant 0 : index
    %tA = xegpu.create_nd_tdesc %A : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
    %a = xegpu.load_nd %tA[%c0, %c0] : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
    %tB = xegpu.create_nd_tdesc %B : memref<16x16xf16> -> !xegpu.tensor_desc<16x16xf16>
    %x = xegpu.load_nd %tB[%c0, %c0] : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
    %b = vector.transpose %x, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
    %d = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
    %tD = xegpu.create_nd_tdesc %D : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    xegpu.store_nd %d, %tD[%c0, %c0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    %tE = xegpu.create_nd_tdesc %E : memref<16x16xf16> -> !xegpu.tensor_desc<16x16xf16>
    xegpu.store_nd %x, %tE[%c0, %c0] : vector<16x16xf16>, !xegpu.tensor_desc<16x16xf16>
    gpu.return
  }
}
