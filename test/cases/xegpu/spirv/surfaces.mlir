// Blocks of a 3D memref and of one with a dynamic pitch, and a vector.fma on 32 elements to a lane.
#a = #xegpu.layout<sg_layout = [1, 2], sg_data = [32, 32], inst_data = [32, 16]>
!v = vector<32x64xf16>
!t = !xegpu.tensor_desc<32x64xf16, #a>
gpu.module @m {
  gpu.func @k(%from: memref<3x32x64xf16>, %to: memref<32x64xf16, strided<[?, 1]>>) kernel {
    %in = xegpu.create_nd_tdesc %from : memref<3x32x64xf16> -> !t
    %out = xegpu.create_nd_tdesc %to : memref<32x64xf16, strided<[?, 1]>> -> !t
    %x = xegpu.load_nd %in[0, 0] : !t -> !v
    %y = vector.fma %x, %x, %x : !v
    xegpu.store_nd %y, %out[0, 0] : !v, !t
    gpu.return
  }
}
