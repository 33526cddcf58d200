// Unsigned activations times signed weights on AMX, in sizes that no tile divides.
// RUN: tilescope-opt %s --amx
func.func @layer(%x: tensor<50x200xi8>, %w: tensor<200x70xi8>, %sum: tensor<50x70xi32>)
    -> tensor<50x70xi32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<50x200xi8>, tensor<200x70xi8>) outs(%sum : tensor<50x70xi32>) {
  ^bb0(%a: i8, %b: i8, %c: i32):
    %activation = arith.extui %a : i8 to i32
    %weight = arith.extsi %b : i8 to i32
    %product = arith.muli %activation, %weight : i32
    %total = arith.addi %c, %product : i32
    linalg.yield %total : i32
  } -> tensor<50x70xi32>
  return %r : tensor<50x70xi32>
}
