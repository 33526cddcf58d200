// Slices that start in the middle of the lanes, a scalar, and a transpose in registers.
!t = !xegpu.tensor_desc<16x16xf32>
!wide = !xegpu.tensor_desc<16x32xf32>
gpu.module @m {
  gpu.func @k(%in: memref<16x32xf32>, %out: memref<16x32xf32>) kernel {
    %from = xegpu.create_nd_tdesc %in : memref<16x32xf32> -> !wide
    %v = xegpu.load_nd %from[0, 0] : !wide -> vector<16x32xf32>
    %middle = vector.extract_strided_slice %v {offsets = [0, 5], sizes = [16, 16], strides = [1, 1]} : vector<16x32xf32> to vector<16x16xf32>
    %turned = vector.transpose %middle, [1, 0] : vector<16x16xf32> to vector<16x16xf32>
    %both = arith.subf %turned, %middle : vector<16x16xf32>
    %one = vector.extract %v[3, 21] : f32 from vector<16x32xf32>
    %row = vector.extract %v[7] : vector<32xf32> from vector<16x32xf32>
    %total = vector.reduction <add>, %row, %one : vector<32xf32> into f32
    gpu.printf "%f\n", %total : f32
    %totals = vector.broadcast %total : f32 to vector<16x16xf32>
    %sum = arith.addf %both, %totals : vector<16x16xf32>
    %w = vector.insert_strided_slice %sum, %v {offsets = [0, 9], strides = [1, 1]} : vector<16x16xf32> into vector<16x32xf32>
    %to = xegpu.create_nd_tdesc %out : memref<16x32xf32> -> !wide
    xegpu.store_nd %w, %to[0, 0] : vector<16x32xf32>, !wide
    gpu.return
  }
}
