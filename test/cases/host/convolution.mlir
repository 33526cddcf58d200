// A strided convolution, which becomes a matmul.
func.func @f(%image: tensor<2x11x9x5xf32>, %filter: tensor<3x3x5x21xf32>, %c: tensor<2x5x4x21xf32>)
    -> tensor<2x5x4x21xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
      ins(%image, %filter : tensor<2x11x9x5xf32>, tensor<3x3x5x21xf32>)
      outs(%c : tensor<2x5x4x21xf32>) -> tensor<2x5x4x21xf32>
  return %r : tensor<2x5x4x21xf32>
}
