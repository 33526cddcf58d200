// As a front end prints it: the locations lead to its own sources.
func.func @f(%x: f32, %scale: f32, %shift: f32) -> f32 {
  %scaled = arith.mulf %x, %scale : f32 loc("kernel.py":3:13)
  %shifted = arith.addf %scaled, %shift : f32 loc("kernel.py":4:11)
  %half = arith.divf %shifted, %x : f32 loc("kernel.f90":4:3)
  %lost = arith.subf %half, %x : f32 loc("gone.py":9:1)
  return %lost : f32
}
