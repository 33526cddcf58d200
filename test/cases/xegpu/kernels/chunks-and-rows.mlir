// A gather in chunks longer than a lane moves at once, and 1D blocks that run past the end.
gpu.module @m {
  gpu.func @k(%in: memref<2000xf16>, %out: memref<1024xf16>, %line: memref<70xf32>) kernel {
    %step = vector.step : vector<32xindex>
    %c60 = arith.constant dense<60> : vector<32xindex>
    %c32 = arith.constant dense<32> : vector<32xindex>
    %from = arith.muli %step, %c60 : vector<32xindex>
    %to = arith.muli %step, %c32 : vector<32xindex>
    %mask = vector.constant_mask [29] : vector<32xi1>
    %v = xegpu.load %in[%from], %mask <{chunk_size = 32}> : memref<2000xf16>, vector<32xindex>, vector<32xi1> -> vector<32x32xf16>
    xegpu.store %v, %out[%to], %mask <{chunk_size = 32}> : vector<32x32xf16>, memref<1024xf16>, vector<32xindex>, vector<32xi1>
    %t = xegpu.create_nd_tdesc %line : memref<70xf32> -> !xegpu.tensor_desc<32xf32>
    %x = xegpu.load_nd %t[0] : !xegpu.tensor_desc<32xf32> -> vector<32xf32>
    xegpu.store_nd %x, %t[36] : vector<32xf32>, !xegpu.tensor_desc<32xf32>
    gpu.return
  }
}
