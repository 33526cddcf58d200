// Subgroup conflict at the second store: 2048 of 4096 elements change owner. Results go wrong at xegpu-wg-to-sg-distribute, without a message.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(gpu.module(xegpu-wg-to-sg-distribute,cse,xegpu-propagate-layout{layout-kind=inst},xegpu-blocking,canonicalize,cse,xegpu-propagate-layout{layout-kind=lane},xegpu-subgroup-distribute,canonicalize,cse,loop-invariant-code-motion,cse,xegpu-vector-linearize,convert-xegpu-to-xevm,canonicalize,cse))'
#p = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#q = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16], lane_layout = [1, 16], lane_data = [1, 1], order = [0, 1]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<64x64xf32>, %Y: memref<64x64xf32>, %Z: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %tX = xegpu.create_nd_tdesc %X : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #p>
    %v = xegpu.load_nd %tX[%c0, %c0] {layout = #p} : !xegpu.tensor_desc<64x64xf32, #p> -> vector<64x64xf32>
    %tY = xegpu.create_nd_tdesc %Y : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #p>
    xegpu.store_nd %v, %tY[%c0, %c0] {layout = #p} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #p>
    %tZ = xegpu.create_nd_tdesc %Z : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #q>
    xegpu.store_nd %v, %tZ[%c0, %c0] {layout = #q} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #q>
    gpu.return
  }
}
