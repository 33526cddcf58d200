func.func @f(%a: i32, %t: tensor<4xf32>) -> (i32, tensor<4xf32>) {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %same = arith.addi %a, %zero : i32
  %once = arith.addi %same, %three : i32
  %twice = arith.addi %once, %three : i32
  %sum = arith.addf %t, %t : tensor<4xf32>
  return %twice, %sum : i32, tensor<4xf32>
}
func.func @g(%a: i32, %b: i32) -> i32 {
  %less = arith.subi %a, %b : i32
  %negated = arith.subi %less, %a : i32
  return %negated : i32
}
