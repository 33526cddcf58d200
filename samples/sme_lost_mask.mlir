// A miscompile to find with Check: SME's stock legalization drops the mask of a column read.
// RUN: mlir-opt %s --cse --arm-sme-vector-legalization --canonicalize
func.func @column(%matrix: memref<64x8xf32>, %out: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %padding = arith.constant 99.0 : f32
  %first_three = vector.create_mask %c3, %c1 : vector<[4]x1xi1>
  %column = vector.transfer_read %matrix[%c0, %c3], %padding, %first_three {in_bounds = [true, true]}
      : memref<64x8xf32>, vector<[4]x1xf32>
  %lanes = vector.shape_cast %column : vector<[4]x1xf32> to vector<[4]xf32>
  vector.store %lanes, %out[%c0] : memref<64xf32>, vector<[4]xf32>
  return
}
