// Reductions of a spread tile to a scalar.
#a = #xegpu.layout<sg_layout = [2, 2], sg_data = [8, 16]>
!v = vector<32x32xf32>
!t = !xegpu.tensor_desc<32x32xf32, #a>
gpu.module @m {
  gpu.func @k(%from: memref<32x32xf32>, %to: memref<32x32xf32>) kernel {
    %in = xegpu.create_nd_tdesc %from : memref<32x32xf32> -> !t
    %out = xegpu.create_nd_tdesc %to : memref<32x32xf32> -> !t
    %x = xegpu.load_nd %in[0, 0] : !t -> !v
    %two = arith.constant 2.0 : f32
    %zeros = arith.constant dense<0.0> : vector<32xf32>
    %total = vector.multi_reduction <add>, %x, %two [0, 1] : !v to f32
    %columns = vector.multi_reduction <add>, %x, %zeros [0] : !v to vector<32xf32>
    %most = vector.reduction <maximumf>, %columns : vector<32xf32> into f32
    %scale = vector.broadcast %most : f32 to !v
    %shift = vector.broadcast %total : f32 to !v
    %y = vector.fma %x, %scale, %shift : !v
    xegpu.store_nd %y, %out[0, 0] : !v, !t
    gpu.return
  }
}
