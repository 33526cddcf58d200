// A valid repair that stock MLIR 22 cannot lower. Ours goes through shared local memory.
#p = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#q = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16], lane_layout = [1, 16], lane_data = [1, 1], order = [0, 1]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<64x64xf32>, %Y: memref<64x64xf32>, %Z: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %tX = xegpu.create_nd_tdesc %X : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #p>
    %v = xegpu.load_nd %tX[%c0, %c0] {layout = #p} : !xegpu.tensor_desc<64x64xf32, #p> -> vector<64x64xf32>
    %tY = xegpu.create_nd_tdesc %Y : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #p>
    xegpu.store_nd %v, %tY[%c0, %c0] {layout = #p} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #p>
    %w = xegpu.convert_layout %v <{input_layout = #p, target_layout = #q}> : vector<64x64xf32>
    %tZ = xegpu.create_nd_tdesc %Z : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #q>
    xegpu.store_nd %w, %tZ[%c0, %c0] {layout = #q} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #q>
    gpu.return
  }
}
