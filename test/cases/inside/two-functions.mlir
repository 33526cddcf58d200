// A matmul and an elementwise op in two functions, with a declaration and a global around them.
#id = affine_map<(i, j) -> (i, j)>
memref.global "private" constant @scale : memref<2xf32> = dense<[1.5, 2.5]>
func.func private @elsewhere(i32) -> i32
func.func @product(%a: tensor<5x7xf32>, %b: tensor<7x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x7xf32>, tensor<7x3xf32>) outs(%c : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}
func.func @twice(%a: tensor<5x3xf32>, %n: i32) -> (tensor<5x3xf32>, i32) {
  %zero = arith.constant 0 : i32
  %same = arith.addi %n, %zero : i32
  %x = arith.muli %same, %n : i32
  %y = arith.muli %n, %n : i32
  %sum = arith.addi %x, %y : i32
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]} outs(%a : tensor<5x3xf32>) {
  ^bb0(%v: f32):
    %d = arith.addf %v, %v : f32
    linalg.yield %d : f32
  } -> tensor<5x3xf32>
  return %r, %sum : tensor<5x3xf32>, i32
}
