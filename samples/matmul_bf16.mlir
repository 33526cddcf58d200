// A bf16 matmul whose sizes do not divide into blocks, so that packing has to pad.
func.func @matmul(%a: tensor<100x70xbf16>, %b: tensor<70x150xbf16>, %c: tensor<100x150xf32>)
    -> tensor<100x150xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<100x70xbf16>, tensor<70x150xbf16>)
                     outs(%c : tensor<100x150xf32>) -> tensor<100x150xf32>
  return %r : tensor<100x150xf32>
}
