// Transposes a tile, which SME does by storing its rows and loading them again as columns.
// RUN: tilescope-opt %s --sme
func.func @main() {
  %lanes = vector.step : vector<[4]xindex>
  %row = arith.index_cast %lanes : vector<[4]xindex> to vector<[4]xi32>
  %tile = vector.broadcast %row : vector<[4]xi32> to vector<[4]x[4]xi32>
  %transposed = vector.transpose %tile, [1, 0] : vector<[4]x[4]xi32> to vector<[4]x[4]xi32>
  vector.print str "before\n"
  vector.print %tile : vector<[4]x[4]xi32>
  vector.print str "after\n"
  vector.print %transposed : vector<[4]x[4]xi32>
  return
}
