// Something for each of the three test passes to do.
func.func @outer(%a: vector<[4]xf32>, %b: vector<[4]xf32>, %m: memref<?x?xf32>) {
  %0 = arith.constant 0 : index
  %tile = vector.outerproduct %a, %b : vector<[4]xf32>, vector<[4]xf32>
  vector.transfer_write %tile, %m[%0, %0] {in_bounds = [true, true]} : vector<[4]x[4]xf32>, memref<?x?xf32>
  return
}
func.func @exponentials(%in: memref<3x5xf32>, %out: memref<3x5xf32>) {
  linalg.exp ins(%in : memref<3x5xf32>) outs(%out : memref<3x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}
