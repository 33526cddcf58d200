// One head of attention: two matmuls with a softmax between them, for any preset.
!rows = tensor<40x32xf16>
!scores = tensor<40x40xf32>
func.func @attention(%q: !rows, %k: !rows, %v: !rows) -> tensor<40x32xf32> {
  %zero = arith.constant 0.0 : f32
  %square = tensor.empty() : !scores
  %cleared = linalg.fill ins(%zero : f32) outs(%square : !scores) -> !scores
  %scores = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%q, %k : !rows, !rows) outs(%cleared : !scores) -> !scores
  %scale = arith.constant dense<0.1767767> : !scores
  %scaled = arith.mulf %scores, %scale : !scores
  %weights = linalg.softmax dimension(1) ins(%scaled : !scores) outs(%square : !scores) -> !scores
  %narrow = arith.truncf %weights : !scores to tensor<40x40xf16>
  %empty = tensor.empty() : tensor<40x32xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<40x32xf32>) -> tensor<40x32xf32>
  %mixed = linalg.matmul ins(%narrow, %v : tensor<40x40xf16>, !rows) outs(%start : tensor<40x32xf32>) -> tensor<40x32xf32>
  return %mixed : tensor<40x32xf32>
}
