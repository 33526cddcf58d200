// RUN: mlir-opt %s --convert-vector-to-amx
#lhs = affine_map<(m, n, k) -> (m, k)>
#rhs = affine_map<(m, n, k) -> (k, n)>
#acc = affine_map<(m, n, k) -> (m, n)>
func.func @f(%a: vector<8x32xbf16>, %b: vector<32x16xbf16>, %c: vector<8x16xf32>) -> vector<8x16xf32> {
  %r = vector.contract {indexing_maps = [#lhs, #rhs, #acc], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<8x32xbf16>, vector<32x16xbf16> into vector<8x16xf32>
  return %r : vector<8x16xf32>
}
