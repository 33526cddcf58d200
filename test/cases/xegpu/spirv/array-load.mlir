// Two blocks of 32 rows in one load give each lane 64 elements, of which slices are stored.
!in = !xegpu.tensor_desc<32x16xf16, #xegpu.block_tdesc_attr<array_length = 2>>
!out = !xegpu.tensor_desc<8x16xf16>
gpu.module @m {
  gpu.func @k(%from: memref<32x32xf16>, %to: memref<8x32xf16>) kernel {
    %in = xegpu.create_nd_tdesc %from : memref<32x32xf16> -> !in
    %out = xegpu.create_nd_tdesc %to : memref<8x32xf16> -> !out
    %all = xegpu.load_nd %in[0, 0] : !in -> vector<64xf16>
    %left = vector.extract_strided_slice %all {offsets = [8], sizes = [8], strides = [1]} : vector<64xf16> to vector<8xf16>
    %right = vector.extract_strided_slice %all {offsets = [56], sizes = [8], strides = [1]} : vector<64xf16> to vector<8xf16>
    xegpu.store_nd %left, %out[0, 0] : vector<8xf16>, !out
    xegpu.store_nd %right, %out[0, 16] : vector<8xf16>, !out
    gpu.return
  }
}
