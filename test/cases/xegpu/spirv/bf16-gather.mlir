// Arithmetic, a comparison and a math function on bf16, between a masked gather and a scatter.
gpu.module @m {
  gpu.func @k(%from: memref<32xbf16>, %to: memref<32xbf16>) kernel {
    %at = vector.step : vector<32xindex>
    %end = arith.constant dense<27> : vector<32xindex>
    %mask = arith.cmpi ult, %at, %end : vector<32xindex>
    %scale = arith.constant dense<1.5> : vector<32xbf16>
    %x = xegpu.load %from[%at], %mask : memref<32xbf16>, vector<32xindex>, vector<32xi1> -> vector<32xbf16>
    %scaled = arith.mulf %x, %scale : vector<32xbf16>
    %size = math.absf %scaled : vector<32xbf16>
    %large = arith.cmpf ogt, %size, %scale : vector<32xbf16>
    %y = arith.select %large, %scaled, %scale : vector<32xi1>, vector<32xbf16>
    xegpu.store %y, %to[%at], %mask : vector<32xbf16>, memref<32xbf16>, vector<32xindex>, vector<32xi1>
    gpu.return
  }
}
