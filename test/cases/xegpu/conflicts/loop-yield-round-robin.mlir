// Subgroup conflict between the loop init and its yield. Results go wrong at xegpu-wg-to-sg-distribute.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(gpu.module(xegpu-wg-to-sg-distribute,cse,xegpu-propagate-layout{layout-kind=inst},xegpu-blocking,canonicalize,cse,xegpu-propagate-layout{layout-kind=lane},xegpu-subgroup-distribute,canonicalize,cse,loop-invariant-code-motion,cse,xegpu-vector-linearize,convert-xegpu-to-xevm,canonicalize,cse))'
#p = #xegpu.layout<sg_layout = [4, 1], sg_data = [16, 16], inst_data = [8, 16]>
#q = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 16], inst_data = [8, 16]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<64x64xf32>, %Y: memref<64x64xf32>, %Z: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %tX = xegpu.create_nd_tdesc %X : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #p>
    %i = xegpu.load_nd %tX[%c0, %c0] {layout = #p} : !xegpu.tensor_desc<64x64xf32, #p> -> vector<64x64xf32>
    %tY = xegpu.create_nd_tdesc %Y : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #q>
    %w = xegpu.load_nd %tY[%c0, %c0] {layout = #q} : !xegpu.tensor_desc<64x64xf32, #q> -> vector<64x64xf32>
    %r = scf.for %k = %c0 to %c2 step %c1 iter_args(%acc = %i) -> vector<64x64xf32> {
      %n = arith.addf %acc, %w {layout_result_0 = #q} : vector<64x64xf32>
      scf.yield %n : vector<64x64xf32>
    }
    %tZ = xegpu.create_nd_tdesc %Z : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #q>
    xegpu.store_nd %r, %tZ[%c0, %c0] {layout = #q} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #q>
    gpu.return
  }
}
