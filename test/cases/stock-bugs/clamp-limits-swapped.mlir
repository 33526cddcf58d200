// math-expand-ops swaps the limits of math.clampf, and so always gives the upper one: 4 for 2.
func.func @clamp(%x: f32) -> f32 {
  %low = arith.constant 1.0 : f32
  %high = arith.constant 4.0 : f32
  %r = math.clampf %x to [%low, %high] : f32
  return %r : f32
}
