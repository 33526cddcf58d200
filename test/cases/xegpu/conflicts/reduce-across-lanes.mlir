// No conflict. The lane-level form uses gpu.shuffle.
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<8x16xf32>, %Y: memref<8x16xf32>) kernel {
    %c0 = arith.constant 0 : index
    %tX = xegpu.create_nd_tdesc %X : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    %v = xegpu.load_nd %tX[%c0, %c0] : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
    %z = arith.constant dense<0.0> : vector<8xf32>
    %r = vector.multi_reduction <add>, %v, %z [1] : vector<8x16xf32> to vector<8xf32>
    %u = vector.shape_cast %r : vector<8xf32> to vector<8x1xf32>
    %b = vector.broadcast %u : vector<8x1xf32> to vector<8x16xf32>
    %e = arith.subf %v, %b : vector<8x16xf32>
    %tY = xegpu.create_nd_tdesc %Y : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    xegpu.store_nd %e, %tY[%c0, %c0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    gpu.return
  }
}
