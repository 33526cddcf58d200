// The store claims a lane layout that a block store cannot have. Stock erases the conversion, and the copy is right; it must stay right.
#p = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>
#q = #xegpu.layout<lane_layout = [2, 8], lane_data = [1, 1]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<8x16xf32>, %Y: memref<8x16xf32>) kernel {
    %c0 = arith.constant 0 : index
    %tX = xegpu.create_nd_tdesc %X : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32, #p>
    %v = xegpu.load_nd %tX[%c0, %c0] {layout = #p} : !xegpu.tensor_desc<8x16xf32, #p> -> vector<8x16xf32>
    %w = xegpu.convert_layout %v <{input_layout = #p, target_layout = #q}> : vector<8x16xf32>
    %tY = xegpu.create_nd_tdesc %Y : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32, #q>
    xegpu.store_nd %w, %tY[%c0, %c0] {layout = #q} : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32, #q>
    gpu.return
  }
}
