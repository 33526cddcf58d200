// convert-vector-to-scf takes the rows of the mask as those of the vector, though the mask of a
// transposing transfer has the order of the source. The wrong lanes get the padding.
func.func @read(%m: memref<2x2x2xi32>, %mask: vector<2x2xi1>, %pad: i32) -> vector<2x2xi32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %m[%c0, %c0, %c0], %pad, %mask
    {permutation_map = affine_map<(i, j, k) -> (j, i)>, in_bounds = [true, true]}
    : memref<2x2x2xi32>, vector<2x2xi32>
  return %r : vector<2x2xi32>
}
