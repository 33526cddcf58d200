// Broken: convert-vector-to-amx forgets the mask of a write, and overwrites three rows. Check finds it.
// RUN: mlir-opt %s --canonicalize --convert-vector-to-amx --cse
#vnni = {
  indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>,
                   affine_map<(m, n, k, v) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction", "reduction"]}

func.func @first_five_rows(%A: memref<8x4x2xbf16>, %B: memref<4x16x2xbf16>, %C: memref<8x16xf32>) {
  %0 = arith.constant 0 : index
  %narrow = ub.poison : bf16
  %wide = ub.poison : f32
  %a = vector.transfer_read %A[%0, %0, %0], %narrow : memref<8x4x2xbf16>, vector<8x4x2xbf16>
  %b = vector.transfer_read %B[%0, %0, %0], %narrow : memref<4x16x2xbf16>, vector<4x16x2xbf16>
  %c = vector.transfer_read %C[%0, %0], %wide : memref<8x16xf32>, vector<8x16xf32>
  %r = vector.contract #vnni %a, %b, %c
      : vector<8x4x2xbf16>, vector<4x16x2xbf16> into vector<8x16xf32>
  %rows = vector.constant_mask [5, 16] : vector<8x16xi1>
  vector.transfer_write %r, %C[%0, %0], %rows : vector<8x16xf32>, memref<8x16xf32>
  return
}
