// RUN: mlir-opt %s -remove-dead-values
// The pass drops the bound of the loop, and a pattern then crashes on that loop.
func.func private @spare(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    gpu.barrier
  }
  return
}
func.func @used(%x: i32) -> i32 {
  return %x : i32
}
