// convert-math-to-llvm turns math.expm1 into exp(x) - 1, which is 0 for 1e-10.
func.func @grow(%x: f32) -> f32 {
  %r = math.expm1 %x : f32
  return %r : f32
}
