// Of three contractions, convert-vector-to-amx takes one. A checklist says what the others lack.
// RUN: mlir-opt %s --convert-vector-to-amx
#vnni = {
  indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>,
                   affine_map<(m, n, k, v) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
#flat = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                   affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]}

func.func @too_tall(%a: vector<32x2x2xbf16>, %b: vector<2x8x2xbf16>, %c: vector<32x8xf32>)
    -> vector<32x8xf32> {
  %r = vector.contract #vnni %a, %b, %c
      : vector<32x2x2xbf16>, vector<2x8x2xbf16> into vector<32x8xf32>
  return %r : vector<32x8xf32>
}

func.func @not_packed(%a: vector<4x8xi8>, %b: vector<8x16xi8>, %c: vector<4x16xi32>)
    -> vector<4x16xi32> {
  %r = vector.contract #flat %a, %b, %c : vector<4x8xi8>, vector<8x16xi8> into vector<4x16xi32>
  return %r : vector<4x16xi32>
}

func.func @fits(%a: vector<12x4x2xbf16>, %b: vector<4x10x2xbf16>, %c: vector<12x10xf32>)
    -> vector<12x10xf32> {
  %r = vector.contract #vnni %a, %b, %c
      : vector<12x4x2xbf16>, vector<4x10x2xbf16> into vector<12x10xf32>
  return %r : vector<12x10xf32>
}
