// Packs and unpacks that pad, permute and transpose, with a padding value that is not zero.
func.func @f(%a: tensor<37x45xf32>, %b: tensor<3x21x50xi8>)
    -> (tensor<3x5x8x16xf32>, tensor<5x3x16x8xf32>, tensor<37x45xf32>, tensor<37x45xf32>, tensor<3x2x13x16x4xi8>, tensor<2x6x45x4x1xf32>) {
  %pad = arith.constant 7.0 : f32
  %e0 = tensor.empty() : tensor<3x5x8x16xf32>
  %rows = linalg.pack %a padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 16] into %e0 : tensor<37x45xf32> -> tensor<3x5x8x16xf32>
  %e1 = tensor.empty() : tensor<5x3x16x8xf32>
  %columns = linalg.pack %a padding_value(%pad : f32) inner_dims_pos = [1, 0] inner_tiles = [16, 8] into %e1 : tensor<37x45xf32> -> tensor<5x3x16x8xf32>
  %e2 = tensor.empty() : tensor<37x45xf32>
  %r = linalg.unpack %rows outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [8, 16] into %e2 : tensor<3x5x8x16xf32> -> tensor<37x45xf32>
  %c = linalg.unpack %columns inner_dims_pos = [1, 0] inner_tiles = [16, 8] into %e2 : tensor<5x3x16x8xf32> -> tensor<37x45xf32>
  %byte = arith.constant 9 : i8
  %e3 = tensor.empty() : tensor<3x2x13x16x4xi8>
  %words = linalg.pack %b padding_value(%byte : i8) inner_dims_pos = [1, 2] inner_tiles = [16, 4] into %e3 : tensor<3x21x50xi8> -> tensor<3x2x13x16x4xi8>
  // The second pack pads inside each block of the first, so the two cannot be one copy.
  %e4 = tensor.empty() : tensor<2x45x21xf32>
  %first = linalg.pack %a padding_value(%pad : f32) inner_dims_pos = [0] inner_tiles = [21] into %e4 : tensor<37x45xf32> -> tensor<2x45x21xf32>
  %e5 = tensor.empty() : tensor<2x6x45x4x1xf32>
  %second = linalg.pack %first padding_value(%pad : f32) outer_dims_perm = [0, 2, 1] inner_dims_pos = [2, 1] inner_tiles = [4, 1] into %e5 : tensor<2x45x21xf32> -> tensor<2x6x45x4x1xf32>
  return %rows, %columns, %r, %c, %words, %second : tensor<3x5x8x16xf32>, tensor<5x3x16x8xf32>, tensor<37x45xf32>, tensor<37x45xf32>, tensor<3x2x13x16x4xi8>, tensor<2x6x45x4x1xf32>
}
