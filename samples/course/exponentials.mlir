// A small layer that the stock packing pass miscompiles, for the lesson on finding and reducing that.
!a = tensor<8x6xf32>
!b = tensor<6x8xf32>
!c = tensor<8x8xf32>
#product = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                   affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]}
func.func @layer(%A: !a, %B: !b, %C: !c, %bias: tensor<8xf32>) -> !c {
  %sums = linalg.generic #product ins(%A, %B : !a, !b) outs(%C : !c) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %x = math.exp %a : f32
    %y = math.exp %b : f32
    %term = arith.mulf %x, %y : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  } -> !c
  %empty = tensor.empty() : !c
  %rows = linalg.broadcast ins(%bias : tensor<8xf32>) outs(%empty : !c) dimensions = [0]
  %result = linalg.add ins(%sums, %rows : !c, !c) outs(%empty : !c) -> !c
  return %result : !c
}
