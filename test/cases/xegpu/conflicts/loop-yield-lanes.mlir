// Lane conflict between the loop init and its yield.
#p = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 1]>
#q = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<16x16xf32>, %Y: memref<16x16xf32>, %Z: memref<16x16xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %tX = xegpu.create_nd_tdesc %X : memref<16x16xf32> -> !xegpu.tensor_desc<16x16xf32, #p>
    %i = xegpu.load_nd %tX[%c0, %c0] {layout = #p} : !xegpu.tensor_desc<16x16xf32, #p> -> vector<16x16xf32>
    %tY = xegpu.create_nd_tdesc %Y : memref<16x16xf32> -> !xegpu.tensor_desc<16x16xf32, #q>
    %w = xegpu.load_nd %tY[%c0, %c0] {layout = #q} : !xegpu.tensor_desc<16x16xf32, #q> -> vector<16x16xf32>
    %r = scf.for %k = %c0 to %c2 step %c1 iter_args(%acc = %i) -> vector<16x16xf32> {
      %n = arith.addf %acc, %w {layout_result_0 = #q} : vector<16x16xf32>
      scf.yield %n : vector<16x16xf32>
    }
    %tZ = xegpu.create_nd_tdesc %Z : memref<16x16xf32> -> !xegpu.tensor_desc<16x16xf32, #q>
    xegpu.store_nd %r, %tZ[%c0, %c0] {layout = #q} : vector<16x16xf32>, !xegpu.tensor_desc<16x16xf32, #q>
    gpu.return
  }
}
