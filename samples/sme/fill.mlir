// Fills a tile: zero takes one instruction, and any other value a loop over the slices.
// RUN: tilescope-opt %s --sme
func.func @main() {
  %zeros = arith.constant dense<0> : vector<[2]x[2]xi64>
  vector.print str "zeros\n"
  vector.print %zeros : vector<[2]x[2]xi64>
  %value = arith.constant 2.5 : f32
  %filled = vector.broadcast %value : f32 to vector<[4]x[4]xf32>
  vector.print str "filled\n"
  vector.print %filled : vector<[4]x[4]xf32>
  return
}
