// Contractions as users write them: wide, signed, unsigned, transposed and too large to unroll.
#vnni = {indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>, affine_map<(m, n, k, v) -> (m, n)>],
         iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
#transposed = {indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (n, m)>],
               iterator_types = ["parallel", "parallel", "reduction"]}
!sums = vector<3x24xi32>
func.func @f(%a: vector<3x2x4xi8>, %b: vector<2x24x4xi8>, %c: !sums,
             %x: vector<2x3x2xbf16>, %y: vector<3x32x2xbf16>, %z: vector<2x32xf32>,
             %p: vector<5x6xf32>, %q: vector<3x5xf32>, %r: vector<3x6xf32>,
             %big: memref<33x33xf32>)
    -> (!sums, !sums, !sums, vector<2x32xf32>, vector<3x6xf32>) {
  %signed = vector.contract #vnni %a, %b, %c : vector<3x2x4xi8>, vector<2x24x4xi8> into !sums
  %ua = arith.extui %a : vector<3x2x4xi8> to vector<3x2x4xi32>
  %ub = arith.extui %b : vector<2x24x4xi8> to vector<2x24x4xi32>
  %unsigned = vector.contract #vnni %ua, %ub, %c : vector<3x2x4xi32>, vector<2x24x4xi32> into !sums
  %ones = arith.constant dense<-3> : vector<3x2x4xi32>
  %constant = vector.contract #vnni %ones, %ub, %c : vector<3x2x4xi32>, vector<2x24x4xi32> into !sums
  %wide = vector.contract #vnni %x, %y, %z : vector<2x3x2xbf16>, vector<3x32x2xbf16> into vector<2x32xf32>
  %plain = vector.contract #transposed %p, %q, %r : vector<5x6xf32>, vector<3x5xf32> into vector<3x6xf32>
  %c0 = arith.constant 0 : index
  %square = vector.load %big[%c0, %c0] : memref<33x33xf32>, vector<33x33xf32>
  %large = vector.contract #transposed %square, %square, %square : vector<33x33xf32>, vector<33x33xf32> into vector<33x33xf32>
  vector.store %large, %big[%c0, %c0] : memref<33x33xf32>, vector<33x33xf32>
  return %signed, %unsigned, %constant, %wide, %plain : !sums, !sums, !sums, vector<2x32xf32>, vector<3x6xf32>
}
