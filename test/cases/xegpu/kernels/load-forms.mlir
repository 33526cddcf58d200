// Loads that say that they transpose and pack, and tiles that no instruction takes.
#big = #xegpu.layout<inst_data = [16, 32]>
gpu.module @m {
  gpu.func @k(%A: memref<16x32xf16>, %B: memref<32x32xf16>, %C: memref<32x16xf32>, %D: memref<16x32xf32>) kernel {
    %ta = xegpu.create_nd_tdesc %A : memref<16x32xf16> -> !xegpu.tensor_desc<16x32xf16, #big>
    %tb = xegpu.create_nd_tdesc %B : memref<32x32xf16> -> !xegpu.tensor_desc<32x32xf16>
    %tc = xegpu.create_nd_tdesc %C : memref<32x16xf32> -> !xegpu.tensor_desc<32x16xf32>
    %td = xegpu.create_nd_tdesc %D : memref<16x32xf32> -> !xegpu.tensor_desc<16x32xf32, #big>
    %a = xegpu.load_nd %ta[0, 0] {layout = #big} : !xegpu.tensor_desc<16x32xf16, #big> -> vector<16x32xf16>
    %b = xegpu.load_nd %tb[0, 0] <{packed}> : !xegpu.tensor_desc<32x32xf16> -> vector<16x32x2xf16>
    %c = xegpu.load_nd %tc[0, 0] <{transpose = array<i64: 1, 0>}> : !xegpu.tensor_desc<32x16xf32> -> vector<16x32xf32>
    %d = xegpu.dpas %a, %b, %c : vector<16x32xf16>, vector<16x32x2xf16>, vector<16x32xf32> -> vector<16x32xf32>
    xegpu.store_nd %d, %td[0, 0] {layout = #big} : vector<16x32xf32>, !xegpu.tensor_desc<16x32xf32, #big>
    gpu.return
  }
}
