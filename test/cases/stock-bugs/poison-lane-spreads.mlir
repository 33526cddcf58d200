// LLVM's x86 back end packs the bits without masking the poison of lane 1, and so sets lane 2 too.
// `mlir-runner -O0 -mattr=-avx512f` prints 1, and 0.3 converts to 0.
func.func @convert(%v: vector<3xf32>, %m: memref<vector<3xi1>>) {
  %r = arith.fptoui %v : vector<3xf32> to vector<3xi1>
  memref.store %r, %m[] : memref<vector<3xi1>>
  return
}
func.func @main() {
  %v = arith.constant dense<[1.0, -1.5, 0.3]> : vector<3xf32>
  %m = memref.alloca() : memref<vector<3xi1>>
  func.call @convert(%v, %m) : (vector<3xf32>, memref<vector<3xi1>>) -> ()
  %r = memref.load %m[] : memref<vector<3xi1>>
  %lane = vector.extract %r[2] : i1 from vector<3xi1>
  vector.print %lane : i1
  return
}
