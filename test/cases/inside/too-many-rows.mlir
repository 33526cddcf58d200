// RUN: mlir-opt %s --convert-vector-to-amx
func.func @f(%a: vector<32x16x2xbf16>, %b: vector<16x16x2xbf16>, %c: vector<32x16xf32>) -> vector<32x16xf32> {
  %r = vector.contract {indexing_maps = [affine_map<(m,n,k,v)->(m,k,v)>, affine_map<(m,n,k,v)->(k,n,v)>, affine_map<(m,n,k,v)->(m,n)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"], kind = #vector.kind<add>} %a, %b, %c : vector<32x16x2xbf16>, vector<16x16x2xbf16> into vector<32x16xf32>
  return %r : vector<32x16xf32>
}
