// Transposed int8 weights, which are shifted, padded and packed at compile time.
module {
  ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
  func.func @f(%a: tensor<20x5xi8>, %c: tensor<20x3xi32>) -> tensor<20x3xi32> {
    %w = arith.constant dense<[[1, -128, 3, 127, 5], [-6, 7, 0, 9, -10], [11, 12, -13, 14, 15]]> : tensor<3x5xi8>
    %empty = tensor.empty() : tensor<5x3xi8>
    %b = linalg.transpose ins(%w : tensor<3x5xi8>) outs(%empty : tensor<5x3xi8>) permutation = [1, 0]
    %r = linalg.matmul ins(%a, %b : tensor<20x5xi8>, tensor<5x3xi8>) outs(%c : tensor<20x3xi32>) -> tensor<20x3xi32>
    return %r : tensor<20x3xi32>
  }
}
