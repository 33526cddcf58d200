// A dot product in scalable vectors. A mask covers the last, partial vector.
// RUN: tilescope-opt %s --sme
func.func @dot(%a: memref<100xf32>, %b: memref<100xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = arith.constant 100 : index
  %vscale = vector.vscale
  %lanes = arith.muli %vscale, %c4 : index
  %zeros = arith.constant dense<0.0> : vector<[4]xf32>
  %sums = scf.for %i = %c0 to %size step %lanes iter_args(%partial = %zeros) -> vector<[4]xf32> {
    %left = arith.subi %size, %i : index
    %mask = vector.create_mask %left : vector<[4]xi1>
    %x = vector.maskedload %a[%i], %mask, %zeros
        : memref<100xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %y = vector.maskedload %b[%i], %mask, %zeros
        : memref<100xf32>, vector<[4]xi1>, vector<[4]xf32> into vector<[4]xf32>
    %next = vector.fma %x, %y, %partial : vector<[4]xf32>
    scf.yield %next : vector<[4]xf32>
  }
  %sum = vector.reduction <add>, %sums : vector<[4]xf32> into f32
  return %sum : f32
}
