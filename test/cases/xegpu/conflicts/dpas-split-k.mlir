// K is split across subgroups and never summed: a conflict with what dpas needs. Results go wrong at xegpu-wg-to-sg-distribute.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(gpu.module(xegpu-wg-to-sg-distribute,cse,xegpu-propagate-layout{layout-kind=inst},xegpu-blocking,canonicalize,cse,xegpu-propagate-layout{layout-kind=lane},xegpu-subgroup-distribute,canonicalize,cse,loop-invariant-code-motion,cse,xegpu-vector-linearize,convert-xegpu-to-xevm,canonicalize,cse))'
#a = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#b = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [16, 16]>
#c = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%A: memref<64x64xf16>, %B: memref<64x64xf16>, %D: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %tA = xegpu.create_nd_tdesc %A : memref<64x64xf16> -> !xegpu.tensor_desc<64x64xf16, #a>
    %a = xegpu.load_nd %tA[%c0, %c0] {layout = #a} : !xegpu.tensor_desc<64x64xf16, #a> -> vector<64x64xf16>
    %tB = xegpu.create_nd_tdesc %B : memref<64x64xf16> -> !xegpu.tensor_desc<64x64xf16, #b>
    %b = xegpu.load_nd %tB[%c0, %c0] {layout = #b} : !xegpu.tensor_desc<64x64xf16, #b> -> vector<64x64xf16>
    %d = xegpu.dpas %a, %b {layout_a = #a, layout_b = #b, layout_cd = #c} : vector<64x64xf16>, vector<64x64xf16> -> vector<64x64xf32>
    %tD = xegpu.create_nd_tdesc %D : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #c>
    xegpu.store_nd %d, %tD[%c0, %c0] {layout = #c} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #c>
    gpu.return
  }
}
