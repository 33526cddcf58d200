// TOSA, softmax and math without an LLVM intrinsic, inside a nested module.
module {
  module {
    func.func @f(%a: tensor<1x9x17xf32>, %b: tensor<1x17x20xf32>) -> tensor<1x9x20xf32> {
      %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
      %p = tosa.matmul %a, %b, %zero, %zero : (tensor<1x9x17xf32>, tensor<1x17x20xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x9x20xf32>
      %empty = tensor.empty() : tensor<1x9x20xf32>
      %s = linalg.softmax dimension(2) ins(%p : tensor<1x9x20xf32>) outs(%empty : tensor<1x9x20xf32>) -> tensor<1x9x20xf32>
      %e = math.erf %s : tensor<1x9x20xf32>
      return %e : tensor<1x9x20xf32>
    }
  }
}
