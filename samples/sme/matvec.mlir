// A matrix times a vector, three rows at a time, as a contraction over scalable vectors.
// RUN: tilescope-opt %s --sme
func.func @matvec(%matrix: memref<12x50xf32>, %x: memref<50xf32>, %y: memref<12xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %rows = arith.constant 12 : index
  %columns = arith.constant 50 : index
  %zero = arith.constant 0.0 : f32
  %vscale = vector.vscale
  %lanes = arith.muli %vscale, %c4 : index
  scf.for %i = %c0 to %rows step %c3 {
    %start = vector.load %y[%i] : memref<12xf32>, vector<3xf32>
    %sums = scf.for %j = %c0 to %columns step %lanes iter_args(%partial = %start) -> vector<3xf32> {
      %block = vector.transfer_read %matrix[%i, %j], %zero {in_bounds = [true, false]}
          : memref<12x50xf32>, vector<3x[4]xf32>
      %part = vector.transfer_read %x[%j], %zero : memref<50xf32>, vector<[4]xf32>
      %next = vector.contract {
          indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>,
                           affine_map<(m, k) -> (m)>],
          iterator_types = ["parallel", "reduction"]}
          %block, %part, %partial : vector<3x[4]xf32>, vector<[4]xf32> into vector<3xf32>
      scf.yield %next : vector<3xf32>
    }
    vector.store %sums, %y[%i] : memref<12xf32>, vector<3xf32>
  }
  return
}
