// An f32 matmul with a bias and a ReLU, which tiling fuses into the loops around the FMA kernel.
!a = tensor<96x128xf32>
!b = tensor<128x192xf32>
!c = tensor<96x192xf32>
func.func @layer(%input: !a, %weights: !b, %bias: tensor<192xf32>) -> !c {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !c
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !c) -> !c
  %product = linalg.matmul ins(%input, %weights : !a, !b) outs(%zeros : !c) -> !c
  %rows = linalg.broadcast ins(%bias : tensor<192xf32>) outs(%empty : !c) dimensions = [0]
  %biased = linalg.add ins(%product, %rows : !c, !c) outs(%empty : !c) -> !c
  %relu = linalg.max ins(%biased, %zeros : !c, !c) outs(%empty : !c) -> !c
  return %relu : !c
}
