// A workgroup GEMM for Intel Xe with sound layouts, from eight subgroups down to lanes and XeVM.
// Each subgroup holds all of K for its rows of A and its columns of B, so those are shared.
// RUN: tilescope-opt %s --pass-pipeline='builtin.module(xegpu{until=xevm})'
#a = #xegpu.layout<sg_layout = [2, 4], sg_data = [32, 32], inst_data = [8, 16]>
#b = #xegpu.layout<sg_layout = [2, 4], sg_data = [32, 32], inst_data = [16, 16]>
#c = #xegpu.layout<sg_layout = [2, 4], sg_data = [32, 32], inst_data = [8, 16]>
gpu.module @kernels [#xevm.target<chip = "pvc">] {
  gpu.func @gemm(%A: memref<64x96xf16>, %B: memref<96x128xf16>, %C: memref<64x128xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c96 = arith.constant 96 : index
    %descA = xegpu.create_nd_tdesc %A : memref<64x96xf16> -> !xegpu.tensor_desc<64x32xf16, #a>
    %descB = xegpu.create_nd_tdesc %B : memref<96x128xf16> -> !xegpu.tensor_desc<32x128xf16, #b>
    %descC = xegpu.create_nd_tdesc %C : memref<64x128xf32> -> !xegpu.tensor_desc<64x128xf32, #c>
    %init = xegpu.load_nd %descC[%c0, %c0] {layout = #c} : !xegpu.tensor_desc<64x128xf32, #c> -> vector<64x128xf32>
    %sum = scf.for %k = %c0 to %c96 step %c32 iter_args(%acc = %init) -> vector<64x128xf32> {
      %a = xegpu.load_nd %descA[%c0, %k] {layout = #a} : !xegpu.tensor_desc<64x32xf16, #a> -> vector<64x32xf16>
      %b = xegpu.load_nd %descB[%k, %c0] {layout = #b} : !xegpu.tensor_desc<32x128xf16, #b> -> vector<32x128xf16>
      %next = xegpu.dpas %a, %b, %acc {layout_a = #a, layout_b = #b, layout_cd = #c} : vector<64x32xf16>, vector<32x128xf16>, vector<64x128xf32> -> vector<64x128xf32>
      scf.yield %next : vector<64x128xf32>
    }
    xegpu.store_nd %sum, %descC[%c0, %c0] {layout = #c} : vector<64x128xf32>, !xegpu.tensor_desc<64x128xf32, #c>
    gpu.return
  }
}
