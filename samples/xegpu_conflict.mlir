// An XeGPU layout conflict that stock MLIR lowers to wrong numbers without a word.
// The bias numbers its subgroups down the columns, and the product that it is added to along the rows.
// Check names the pass that goes wrong; Problems offers the repairs.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(gpu.module(xegpu-wg-to-sg-distribute,cse,xegpu-propagate-layout{layout-kind=inst},xegpu-blocking,canonicalize,cse,xegpu-propagate-layout{layout-kind=lane},xegpu-subgroup-distribute,canonicalize,cse,xegpu-vector-linearize,convert-xegpu-to-xevm,canonicalize))'
#a = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#b = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [16, 16]>
#c = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#columns = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16], lane_layout = [1, 16], lane_data = [1, 1], order = [0, 1]>
gpu.module @kernels [#xevm.target<chip = "pvc">] {
  gpu.func @gemm_bias(%A: memref<64x32xf16>, %B: memref<32x64xf16>, %Bias: memref<64x64xf32>, %D: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %descA = xegpu.create_nd_tdesc %A : memref<64x32xf16> -> !xegpu.tensor_desc<64x32xf16, #a>
    %descB = xegpu.create_nd_tdesc %B : memref<32x64xf16> -> !xegpu.tensor_desc<32x64xf16, #b>
    %descBias = xegpu.create_nd_tdesc %Bias : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #columns>
    %descD = xegpu.create_nd_tdesc %D : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #c>
    %a = xegpu.load_nd %descA[%c0, %c0] {layout = #a} : !xegpu.tensor_desc<64x32xf16, #a> -> vector<64x32xf16>
    %b = xegpu.load_nd %descB[%c0, %c0] {layout = #b} : !xegpu.tensor_desc<32x64xf16, #b> -> vector<32x64xf16>
    %bias = xegpu.load_nd %descBias[%c0, %c0] {layout = #columns} : !xegpu.tensor_desc<64x64xf32, #columns> -> vector<64x64xf32>
    %product = xegpu.dpas %a, %b {layout_a = #a, layout_b = #b, layout_cd = #c} : vector<64x32xf16>, vector<32x64xf16> -> vector<64x64xf32>
    %sum = arith.addf %product, %bias {layout_result_0 = #c} : vector<64x64xf32>
    xegpu.store_nd %sum, %descD[%c0, %c0] {layout = #c} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #c>
    gpu.return
  }
}
