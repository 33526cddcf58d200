// A row softmax whose rows span subgroups, with a layout on the store alone.
#rows = #xegpu.layout<sg_layout = [2, 2], sg_data = [8, 32]>
gpu.module @m {
  gpu.func @k(%in: memref<16x64xf32>, %out: memref<16x64xf32>) kernel {
    %low = arith.constant dense<0xFF800000> : vector<16xf32>
    %zero = arith.constant dense<0.0> : vector<16xf32>
    %from = xegpu.create_nd_tdesc %in : memref<16x64xf32> -> !xegpu.tensor_desc<16x64xf32>
    %v = xegpu.load_nd %from[0, 0] : !xegpu.tensor_desc<16x64xf32> -> vector<16x64xf32>
    %max = vector.multi_reduction <maximumf>, %v, %low [1] : vector<16x64xf32> to vector<16xf32>
    %max1 = vector.shape_cast %max : vector<16xf32> to vector<16x1xf32>
    %maxes = vector.broadcast %max1 : vector<16x1xf32> to vector<16x64xf32>
    %centred = arith.subf %v, %maxes : vector<16x64xf32>
    %e = math.exp %centred : vector<16x64xf32>
    %sum = vector.multi_reduction <add>, %e, %zero [1] : vector<16x64xf32> to vector<16xf32>
    %sum1 = vector.shape_cast %sum : vector<16xf32> to vector<16x1xf32>
    %sums = vector.broadcast %sum1 : vector<16x1xf32> to vector<16x64xf32>
    %w = arith.divf %e, %sums : vector<16x64xf32>
    %to = xegpu.create_nd_tdesc %out : memref<16x64xf32> -> !xegpu.tensor_desc<16x64xf32, #rows>
    xegpu.store_nd %w, %to[0, 0] {layout = #rows} : vector<16x64xf32>, !xegpu.tensor_desc<16x64xf32, #rows>
    gpu.return
  }
}
