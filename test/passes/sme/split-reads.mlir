// RUN: tilescope-opt %s --tile-sme-split-reads | FileCheck %s
// RUN: tilescope why %s -p tile-sme-split-reads --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @second_row
// CHECK:       %[[INSIDE:.*]] = arith.cmpi sgt, %arg2, %c1
// CHECK-NEXT:  %[[LENGTH:.*]] = arith.select %[[INSIDE]], %arg3, %c0
// CHECK-NEXT:  %[[MASK:.*]] = vector.create_mask %[[LENGTH]] : vector<[4]xi1>
// CHECK-NEXT:  %[[ROW:.*]] = arith.addi %arg1, %c1
// CHECK-NEXT:  %[[V:.*]] = vector.transfer_read %arg0[%[[ROW]], %arg1], %arg4, %[[MASK]]
// CHECK-NEXT:  arith.extf %[[V]] : vector<[4]xf16> to vector<[4]xf32>
func.func @second_row(%m: memref<?x?xf16>, %i: index, %rows: index, %columns: index, %pad: f16) -> vector<[4]xf32> {
  %mask = vector.create_mask %rows, %columns : vector<2x[4]xi1>
  %both = vector.transfer_read %m[%i, %i], %pad, %mask {in_bounds = [true, true]} : memref<?x?xf16>, vector<2x[4]xf16>
  %wide = arith.extf %both : vector<2x[4]xf16> to vector<2x[4]xf32>
  %row = vector.extract %wide[1] : vector<[4]xf32> from vector<2x[4]xf32>
  return %row : vector<[4]xf32>
}

// CHECK-LABEL: @any_mask
// CHECK-NEXT:  vector.transfer_read {{.*}} vector<[4]x2xf32>
// WHY:         the read's mask is not a box, and has no such slice
func.func @any_mask(%m: memref<?x?xf32>, %i: index, %mask: vector<[4]x2xi1>, %pad: f32) -> vector<[4]xf32> {
  %both = vector.transfer_read %m[%i, %i], %pad, %mask {in_bounds = [true, true]} : memref<?x?xf32>, vector<[4]x2xf32>
  %rows = vector.transpose %both, [1, 0] : vector<[4]x2xf32> to vector<2x[4]xf32>
  %row = vector.extract %rows[1] : vector<[4]xf32> from vector<2x[4]xf32>
  return %row : vector<[4]xf32>
}
