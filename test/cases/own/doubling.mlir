func.func @f(%i: i32, %x: f32) -> (i32, f32) {
  %0 = "example.double"(%i) : (i32) -> i32
  %1 = "example.double"(%x) : (f32) -> f32
  return %0, %1 : i32, f32
}
