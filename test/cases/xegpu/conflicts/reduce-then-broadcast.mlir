// No conflict. Stock fails on temporary layout attributes left by blocking; right once they are removed.
#p = #xegpu.layout<sg_layout = [1, 4], sg_data = [64, 16], inst_data = [8, 16]>
#s = #xegpu.slice<#p, dims = [0]>
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @k(%X: memref<64x64xf32>, %Y: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %tX = xegpu.create_nd_tdesc %X : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #p>
    %v = xegpu.load_nd %tX[%c0, %c0] {layout = #p} : !xegpu.tensor_desc<64x64xf32, #p> -> vector<64x64xf32>
    %z = arith.constant {layout_result_0 = #s} dense<0.0> : vector<64xf32>
    %r = vector.multi_reduction <add>, %v, %z {layout_result_0 = #s} [0] : vector<64x64xf32> to vector<64xf32>
    %b = vector.broadcast %r {layout_result_0 = #p} : vector<64xf32> to vector<64x64xf32>
    %e = arith.subf %v, %b {layout_result_0 = #p} : vector<64x64xf32>
    %tY = xegpu.create_nd_tdesc %Y : memref<64x64xf32> -> !xegpu.tensor_desc<64x64xf32, #p>
    xegpu.store_nd %e, %tY[%c0, %c0] {layout = #p} : vector<64x64xf32>, !xegpu.tensor_desc<64x64xf32, #p>
    gpu.return
  }
}
