// Subgroup conflict at the second store. The stock error speaks only of shapes.
#p = #xegpu.layout<sg_layout = [2, 2], sg_data = [32, 32], inst_data = [8, 16]>
#q = #xegpu.layout<sg_layout = [4, 1], sg_data = [16, 64], inst_data = [8, 16]>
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
