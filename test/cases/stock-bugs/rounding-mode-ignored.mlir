// convert-arith-to-llvm makes the rounding mode of arith.truncf a promise about the CPU's mode, and
// nothing sets that mode. So 1 + 2^-30 rounds down to 1.
func.func @narrow(%x: f64) -> f32 {
  %r = arith.truncf %x upward : f64 to f32
  return %r : f32
}
