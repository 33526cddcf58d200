// Matmuls other than the plain ones. Each function is an entry.
func.func @buffers(%a: memref<19x7xf32>, %b: memref<7x21xf32>, %c: memref<19x21xf32>) {
  linalg.matmul ins(%a, %b : memref<19x7xf32>, memref<7x21xf32>) outs(%c : memref<19x21xf32>)
  return
}

func.func @batch(%a: tensor<2x9x5xbf16>, %b: tensor<2x5x11xbf16>, %c: tensor<2x9x11xf32>) -> tensor<2x9x11xf32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<2x9x5xbf16>, tensor<2x5x11xbf16>) outs(%c : tensor<2x9x11xf32>) -> tensor<2x9x11xf32>
  return %r : tensor<2x9x11xf32>
}

func.func @transposed(%a: tensor<6x9xf64>, %b: tensor<11x6xf64>, %c: tensor<11x9xf64>) -> tensor<11x9xf64> {
  %r = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (n, m)>]
      ins(%a, %b : tensor<6x9xf64>, tensor<11x6xf64>) outs(%c : tensor<11x9xf64>) -> tensor<11x9xf64>
  return %r : tensor<11x9xf64>
}

func.func @unsigned(%a: tensor<9x6xi8>, %b: tensor<6x11xi8>, %c: tensor<9x11xi32>) -> tensor<9x11xi32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<9x6xi8>, tensor<6x11xi8>) outs(%c : tensor<9x11xi32>) -> tensor<9x11xi32>
  return %r : tensor<9x11xi32>
}

func.func @i16_to_i32(%a: tensor<9x5xi16>, %b: tensor<5x11xi16>, %c: tensor<9x11xi32>) -> tensor<9x11xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<9x5xi16>, tensor<5x11xi16>) outs(%c : tensor<9x11xi32>) -> tensor<9x11xi32>
  return %r : tensor<9x11xi32>
}

func.func @i16_to_i64(%a: tensor<9x5xi16>, %b: tensor<5x11xi16>, %c: tensor<9x11xi64>) -> tensor<9x11xi64> {
  %r = linalg.matmul ins(%a, %b : tensor<9x5xi16>, tensor<5x11xi16>) outs(%c : tensor<9x11xi64>) -> tensor<9x11xi64>
  return %r : tensor<9x11xi64>
}

func.func @f16_to_f16(%a: tensor<9x5xf16>, %b: tensor<5x11xf16>, %c: tensor<9x11xf16>) -> tensor<9x11xf16> {
  %r = linalg.matmul ins(%a, %b : tensor<9x5xf16>, tensor<5x11xf16>) outs(%c : tensor<9x11xf16>) -> tensor<9x11xf16>
  return %r : tensor<9x11xf16>
}

func.func @no_instruction(%a: tensor<9x5xi32>, %b: tensor<5x11xi32>, %c: tensor<9x11xi32>) -> tensor<9x11xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<9x5xi32>, tensor<5x11xi32>) outs(%c : tensor<9x11xi32>) -> tensor<9x11xi32>
  return %r : tensor<9x11xi32>
}

func.func @one_by_one(%a: tensor<1x1xi8>, %b: tensor<1x1xi8>, %c: tensor<1x1xi32>) -> tensor<1x1xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<1x1xi8>, tensor<1x1xi8>) outs(%c : tensor<1x1xi32>) -> tensor<1x1xi32>
  return %r : tensor<1x1xi32>
}

func.func @two_layers(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<8x8xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x8xf32>) -> tensor<8x8xf32>
  %x = linalg.matmul ins(%a, %b : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  %y = arith.maximumf %x, %zeros : tensor<8x8xf32>
  %z = linalg.matmul ins(%y, %y : tensor<8x8xf32>, tensor<8x8xf32>) outs(%y : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %z : tensor<8x8xf32>
}

func.func @shared_lhs(%a: tensor<9x5xbf16>, %b: tensor<3x5x7xbf16>, %c: tensor<3x9x7xf32>) -> tensor<3x9x7xf32> {
  %r = linalg.batch_matmul
      indexing_maps = [affine_map<(b, m, n, k) -> (m, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%a, %b : tensor<9x5xbf16>, tensor<3x5x7xbf16>) outs(%c : tensor<3x9x7xf32>) -> tensor<3x9x7xf32>
  return %r : tensor<3x9x7xf32>
}
