// A matmul whose multiply and add are spelled out, and a sum after it.
func.func @f(%a: tensor<19x24xbf16>, %b: tensor<24x37xbf16>, %c: tensor<19x37xf32>, %d: tensor<19x37xf32>) -> tensor<19x37xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(m,n,k)->(m,k)>, affine_map<(m,n,k)->(k,n)>, affine_map<(m,n,k)->(m,n)>], iterator_types = ["parallel","parallel","reduction"]} ins(%a, %b : tensor<19x24xbf16>, tensor<24x37xbf16>) outs(%c : tensor<19x37xf32>) {
  ^bb0(%x: bf16, %y: bf16, %z: f32):
    %u = arith.extf %x : bf16 to f32
    %v = arith.extf %y : bf16 to f32
    %p = arith.mulf %u, %v : f32
    %s = arith.addf %z, %p : f32
    linalg.yield %s : f32
  } -> tensor<19x37xf32>
  %o = linalg.add ins(%r, %d : tensor<19x37xf32>, tensor<19x37xf32>) outs(%d : tensor<19x37xf32>) -> tensor<19x37xf32>
  return %o : tensor<19x37xf32>
}
