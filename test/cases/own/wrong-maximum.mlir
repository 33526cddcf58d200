func.func @first(%a: f32) -> f32 {
  %0 = arith.negf %a : f32
  return %0 : f32
}
func.func @second(%a: f32, %b: f32) -> f32 {
  %0 = arith.negf %a : f32
  %1 = arith.maximumf %0, %b : f32
  %2 = arith.negf %1 : f32
  return %2 : f32
}
