// No conflict. It reaches XeVM only with xegpu-optimize-block-loads.
#a = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 64], inst_data = [8, 16]>
#b = #xegpu.layout<sg_layout = [2, 2], sg_data = [64, 32], inst_data = [16, 16], lane_data = [2, 1], lane_layout = [1, 16], order = [1, 0]>
#c = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#x = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 64], inst_data = [16, 16], lane_layout = [16, 1], lane_data = [1, 2], order = [0, 1]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%A: memref<64x64xf16>, %B: memref<64x64xf16>, %D: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %tA = xegpu.create_nd_tdesc %A : memref<64x64xf16> -> !xegpu.tensor_desc<64x64xf16, #a>
    %a = xegpu.load_nd %tA[%c0, %c0] {layout = #a} : !xegpu.tensor_desc<64x64xf16, #a> -> vector<64x64xf16>
    %tB = xegpu.create_nd_tdesc %B : memref<64x64xf16> -> !xegpu.tensor_desc<64x64xf16, #x>
    %x = xegpu.load_nd %tB[%c0, %c0] {layout = #x} : !xegpu.tensor_desc<64x64xf16, #x> -> vector<64x64xf16>
    %b = vector.transpose %x, [1, 0] {layout_result_0 = #b} : vector<64x64xf16> to vector<64x64xf16>
    %d = xegpu.dpas %a, %b {layout_a = #a, layout_b = #b, layout_cd = #c} : vector<64x64xf16>, vector<64x64xf16> -> vector<64x64xf32>
    %tD = xegpu.create_nd_tdesc %D : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #c>
    xegpu.store_nd %d, %tD[%c0, %c0] {layout = #c} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #c>
    gpu.return
  }
}
