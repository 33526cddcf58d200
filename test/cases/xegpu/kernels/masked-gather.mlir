// A workgroup gathers a 3D box under a mask, scales it by a table and scatters it.
#box = #xegpu.layout<sg_layout = [2, 1, 2], sg_data = [1, 3, 16]>
gpu.module @m {
  gpu.func @k(%in: memref<400xf32>, %out: memref<400xf32>) kernel {
    %c50 = arith.constant 50 : index
    %c3 = arith.constant 3 : index
    %c2 = arith.constant 2 : index
    %starts = arith.constant dense<[[[3], [70], [131]], [[200], [266], [330]]]> : vector<2x3x1xindex>
    %rows = vector.broadcast %starts : vector<2x3x1xindex> to vector<2x3x64xindex>
    %step = vector.step : vector<64xindex>
    %columns = vector.broadcast %step : vector<64xindex> to vector<2x3x64xindex>
    %at = arith.addi %rows, %columns : vector<2x3x64xindex>
    %reads = vector.create_mask %c2, %c3, %c50 : vector<2x3x64xi1>
    %writes = vector.constant_mask [2, 2, 57] : vector<2x3x64xi1>
    %v = xegpu.load %in[%at], %reads : memref<400xf32>, vector<2x3x64xindex>, vector<2x3x64xi1> -> vector<2x3x64xf32>
    %place = arith.index_cast %at : vector<2x3x64xindex> to vector<2x3x64xi32>
    %weight = arith.sitofp %place : vector<2x3x64xi32> to vector<2x3x64xf32>
    %w = arith.addf %v, %weight : vector<2x3x64xf32>
    xegpu.store %w, %out[%at], %writes <{layout = #box}> : vector<2x3x64xf32>, memref<400xf32>, vector<2x3x64xindex>, vector<2x3x64xi1>
    gpu.return
  }
}
