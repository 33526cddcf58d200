// A miscompile to find with Check: the stock packing pass pads with zeros, and exp(0) is not zero.
// RUN: mlir-opt %s --cse --linalg-block-pack-matmul='block-factors=16,16,16' --canonicalize
func.func @exp_product(%a: tensor<40x20xf32>, %b: tensor<20x24xf32>, %c: tensor<40x24xf32>) -> tensor<40x24xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<40x20xf32>, tensor<20x24xf32>) outs(%c : tensor<40x24xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %p = math.exp %x : f32
    %q = math.exp %y : f32
    %product = arith.mulf %p, %q : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<40x24xf32>
  return %r : tensor<40x24xf32>
}
