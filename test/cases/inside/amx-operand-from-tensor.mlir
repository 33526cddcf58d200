// RUN: mlir-opt %s --convert-vector-to-amx
func.func @f(%A: tensor<16x16x2xbf16>, %b: vector<16x16x2xbf16>, %c: vector<16x16xf32>) -> vector<16x16xf32> {
  %i = arith.constant 0 : index
  %p = arith.constant 0.0 : bf16
  %a = vector.transfer_read %A[%i, %i, %i], %p {in_bounds = [true, true, true]} : tensor<16x16x2xbf16>, vector<16x16x2xbf16>
  %r = vector.contract {indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>, affine_map<(m, n, k, v) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"], kind = #vector.kind<add>} %a, %b, %c : vector<16x16x2xbf16>, vector<16x16x2xbf16> into vector<16x16xf32>
  return %r : vector<16x16xf32>
}
