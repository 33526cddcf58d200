// A flat pair: B is not packed in memory, so its rows are interleaved in registers for vdpbf16ps.
// RUN: tilescope-opt %s --tile-contract-to-dot=target=sapphirerapids --canonicalize --cse
#flat = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                   affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]}

func.func @row(%A: memref<1x48xbf16>, %B: memref<48x32xbf16>, %C: memref<1x32xf32>) {
  %0 = arith.constant 0 : index
  %2 = arith.constant 2 : index
  %16 = arith.constant 16 : index
  %48 = arith.constant 48 : index
  %narrow = ub.poison : bf16
  %wide = ub.poison : f32
  %c0 = vector.transfer_read %C[%0, %0], %wide : memref<1x32xf32>, vector<1x16xf32>
  %c1 = vector.transfer_read %C[%0, %16], %wide : memref<1x32xf32>, vector<1x16xf32>
  %r:2 = scf.for %k = %0 to %48 step %2 iter_args(%low = %c0, %high = %c1)
      -> (vector<1x16xf32>, vector<1x16xf32>) {
    %a = vector.transfer_read %A[%0, %k], %narrow {in_bounds = [true, true]}
        : memref<1x48xbf16>, vector<1x2xbf16>
    %b0 = vector.transfer_read %B[%k, %0], %narrow {in_bounds = [true, true]}
        : memref<48x32xbf16>, vector<2x16xbf16>
    %b1 = vector.transfer_read %B[%k, %16], %narrow {in_bounds = [true, true]}
        : memref<48x32xbf16>, vector<2x16xbf16>
    %d0 = vector.contract #flat %a, %b0, %low
        : vector<1x2xbf16>, vector<2x16xbf16> into vector<1x16xf32>
    %d1 = vector.contract #flat %a, %b1, %high
        : vector<1x2xbf16>, vector<2x16xbf16> into vector<1x16xf32>
    scf.yield %d0, %d1 : vector<1x16xf32>, vector<1x16xf32>
  }
  vector.transfer_write %r#0, %C[%0, %0] : vector<1x16xf32>, memref<1x32xf32>
  vector.transfer_write %r#1, %C[%0, %16] : vector<1x16xf32>, memref<1x32xf32>
  return
}
