// RUN: tilescope-opt %s --tile-sme-copy-tiles | FileCheck %s

!tile = vector<[4]x[4]xf32>

// CHECK-LABEL: @needed_later
// CHECK:       %[[COPY:.*]] = scf.for %[[ROW:.*]] = %c0
// CHECK-NEXT:  %[[LANES:.*]] = arm_sme.extract_tile_slice %arg1[%[[ROW]]]
// CHECK-NEXT:  arm_sme.insert_tile_slice %[[LANES]], %{{.*}}[%[[ROW]]]
// CHECK:       %[[SUM:.*]] = arm_sme.outerproduct %arg0, %arg0 acc(%[[COPY]])
// CHECK-NEXT:  return %[[SUM]], %arg1
func.func @needed_later(%v: vector<[4]xf32>, %c: !tile) -> (!tile, !tile) {
  %r = arm_sme.outerproduct %v, %v acc(%c) : vector<[4]xf32>, vector<[4]xf32>
  return %r, %c : !tile, !tile
}

// CHECK-LABEL: @last_use
// CHECK-NEXT:  arm_sme.outerproduct %arg0, %arg0 acc(%arg1)
func.func @last_use(%v: vector<[4]xf32>, %c: !tile) -> !tile {
  %r = arm_sme.outerproduct %v, %v acc(%c) : vector<[4]xf32>, vector<[4]xf32>
  return %r : !tile
}
