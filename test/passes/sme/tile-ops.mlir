// RUN: tilescope-opt %s --tile-sme-tile-ops | FileCheck %s
// RUN: tilescope why %s -p tile-sme-tile-ops --json | FileCheck %s --check-prefix=WHY

!tile = vector<[4]x[4]xf32>

// CHECK-LABEL: @difference
// CHECK:       vector.transfer_write %arg0, %[[A:[a-z_0-9]+]][
// CHECK-NEXT:  vector.transfer_write %arg1, %[[B:[a-z_0-9]+]][
// CHECK:       scf.for %[[ROW:.*]] = %c0 to %c4_vscale
// CHECK-NEXT:  %[[X:.*]] = vector.load %[[A]][%[[ROW]], %c0]
// CHECK-NEXT:  %[[Y:.*]] = vector.load %[[B]][%[[ROW]], %c0]
// CHECK-NEXT:  %[[Z:.*]] = arith.subf %[[X]], %[[Y]] : vector<[4]xf32>
// CHECK-NEXT:  vector.store %[[Z]], %[[C:[a-z_0-9]+]][%[[ROW]], %c0]
// CHECK:       vector.transfer_read %[[C]][%c0, %c0]
func.func @difference(%a: !tile, %b: !tile) -> !tile {
  %r = arith.subf %a, %b : !tile
  return %r : !tile
}

// CHECK-LABEL: @from_half_a_tile
// CHECK-NEXT:  arith.extf %arg0
// WHY:         its operand of vector<[4]x[4]xf16> is not made of tiles
func.func @from_half_a_tile(%a: vector<[4]x[4]xf16>) -> !tile {
  %r = arith.extf %a : vector<[4]x[4]xf16> to !tile
  return %r : !tile
}
