// No conflict. Every step computes the same result.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(gpu.module(xegpu-wg-to-sg-distribute,cse,xegpu-propagate-layout{layout-kind=inst},xegpu-blocking,canonicalize,cse,xegpu-propagate-layout{layout-kind=lane},xegpu-subgroup-distribute,canonicalize,cse,loop-invariant-code-motion,cse,xegpu-vector-linearize,convert-xegpu-to-xevm,canonicalize,cse))'
#a = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#b = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [16, 16]>
#c = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @gemm(%A: memref<64x64xf16>, %B: memref<64x64xf16>, %C: memref<64x64xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %ta = xegpu.create_nd_tdesc %A : memref<64x64xf16> -> !xegpu.tensor_desc<64x32xf16, #a>
    %tb = xegpu.create_nd_tdesc %B : memref<64x64xf16> -> !xegpu.tensor_desc<32x64xf16, #b>
    %tc = xegpu.create_nd_tdesc %C : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #c>
    %init = xegpu.load_nd %tc[%c0, %c0] {layout = #c} : !xegpu.tensor_desc<64x64xf32, #c> -> vector<64x64xf32>
    %r = scf.for %k = %c0 to %c64 step %c32 iter_args(%acc = %init) -> vector<64x64xf32> {
      %a = xegpu.load_nd %ta[%c0, %k] {layout = #a} : !xegpu.tensor_desc<64x32xf16, #a> -> vector<64x32xf16>
      %b = xegpu.load_nd %tb[%k, %c0] {layout = #b} : !xegpu.tensor_desc<32x64xf16, #b> -> vector<32x64xf16>
      %d = xegpu.dpas %a, %b, %acc {layout_a = #a, layout_b = #b, layout_cd = #c} : vector<64x32xf16>, vector<32x64xf16>, vector<64x64xf32> -> vector<64x64xf32>
      scf.yield %d : vector<64x64xf32>
    }
    xegpu.store_nd %r, %tc[%c0, %c0] {layout = #c} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #c>
    gpu.return
  }
}
