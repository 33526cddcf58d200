// RUN: tilescope-opt %s --tile-sme-allocate-tiles --split-input-file --verify-diagnostics | FileCheck %s

// ZA holds one tile of bytes, so a second one that is alive with it spills.
// CHECK-LABEL: @two_alive
// CHECK-DAG:   arm_sme.zero {tile_id = 0 : i32}
// CHECK-DAG:   arm_sme.get_tile {tile_id = 16 : i32}
func.func @two_alive(%i: index) -> (vector<[16]xi8>, vector<[16]xi8>) {
  %a = arm_sme.zero : vector<[16]x[16]xi8>
  %b = arm_sme.get_tile : vector<[16]x[16]xi8>
  %x = arm_sme.extract_tile_slice %a[%i] : vector<[16]xi8> from vector<[16]x[16]xi8>
  %y = arm_sme.extract_tile_slice %b[%i] : vector<[16]xi8> from vector<[16]x[16]xi8>
  return %x, %y : vector<[16]xi8>, vector<[16]xi8>
}

// -----

// expected-error @below {{vector<[4]x[4]xf32> cannot pass from one function to another; pass a memref}}
func.func @tile_as_argument(%tile: vector<[4]x[4]xf32>) {
  return
}
