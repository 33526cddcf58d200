// Keeps a mask in memory. SVE stores only whole predicate registers, so it is widened on the way.
// RUN: tilescope-opt %s --sme
func.func @main() {
  %c3 = arith.constant 3 : index
  %slot = memref.alloca() : memref<vector<[4]xi1>>
  %mask = vector.create_mask %c3 : vector<[4]xi1>
  memref.store %mask, %slot[] : memref<vector<[4]xi1>>
  %reloaded = memref.load %slot[] : memref<vector<[4]xi1>>
  vector.print str "the mask\n"
  vector.print %reloaded : vector<[4]xi1>
  %register = arm_sve.convert_to_svbool %reloaded : vector<[4]xi1>
  vector.print str "its register, with a bit for each byte\n"
  vector.print %register : vector<[16]xi1>
  return
}
