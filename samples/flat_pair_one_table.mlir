// A flat pair written by hand with one shuffle table for both directions: the lane diagram shows why it is wrong.
// A C of zeros would hide the mistake. It is in the input, so all steps agree with each other.
// RUN: mlir-opt %s --canonicalize
func.func @row(%A: memref<2xbf16>, %B: memref<2x16xbf16>, %C: memref<16xf32>) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %8 = arith.constant 8 : index
  %c0 = vector.load %C[%0] : memref<16xf32>, vector<8xf32>
  %c1 = vector.load %C[%8] : memref<16xf32>, vector<8xf32>
  // These two should take the even and the odd columns.
  %low = vector.shuffle %c0, %c1 [0, 8, 1, 9, 2, 10, 3, 11] : vector<8xf32>, vector<8xf32>
  %high = vector.shuffle %c0, %c1 [4, 12, 5, 13, 6, 14, 7, 15] : vector<8xf32>, vector<8xf32>

  %pair = vector.load %A[%0] : memref<2xbf16>, vector<2xbf16>
  %pairs = vector.broadcast %pair : vector<2xbf16> to vector<8x2xbf16>
  %a = vector.shape_cast %pairs : vector<8x2xbf16> to vector<16xbf16>
  %row0 = vector.load %B[%0, %0] : memref<2x16xbf16>, vector<16xbf16>
  %row1 = vector.load %B[%1, %0] : memref<2x16xbf16>, vector<16xbf16>
  %even = vector.shuffle %row0, %row1 [0, 16, 2, 18, 4, 20, 6, 22, 8, 24, 10, 26, 12, 28, 14, 30]
      : vector<16xbf16>, vector<16xbf16>
  %odd = vector.shuffle %row0, %row1 [1, 17, 3, 19, 5, 21, 7, 23, 9, 25, 11, 27, 13, 29, 15, 31]
      : vector<16xbf16>, vector<16xbf16>
  %d0 = x86vector.avx512.dot %low, %a, %even : vector<16xbf16> -> vector<8xf32>
  %d1 = x86vector.avx512.dot %high, %a, %odd : vector<16xbf16> -> vector<8xf32>

  %r0 = vector.shuffle %d0, %d1 [0, 8, 1, 9, 2, 10, 3, 11] : vector<8xf32>, vector<8xf32>
  %r1 = vector.shuffle %d0, %d1 [4, 12, 5, 13, 6, 14, 7, 15] : vector<8xf32>, vector<8xf32>
  vector.store %r0, %C[%0] : memref<16xf32>, vector<8xf32>
  vector.store %r1, %C[%8] : memref<16xf32>, vector<8xf32>
  return
}
