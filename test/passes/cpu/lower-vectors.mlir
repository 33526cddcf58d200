// RUN: tilescope-opt %s --tile-lower-vectors | FileCheck %s
// RUN: tilescope why %s -p tile-lower-vectors --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @contiguous
// CHECK:       %[[FLAT:.*]] = vector.load %arg0[%arg1, %c0] : memref<9x2xbf16>, vector<6xbf16>
// CHECK-NEXT:  vector.shape_cast %[[FLAT]] : vector<6xbf16> to vector<3x2xbf16>
func.func @contiguous(%m: memref<9x2xbf16>, %i: index, %pad: bf16) -> vector<3x2xbf16> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%i, %c0], %pad {in_bounds = [true, true]} : memref<9x2xbf16>, vector<3x2xbf16>
  return %v : vector<3x2xbf16>
}

// CHECK-LABEL: @rows_apart
// CHECK-NEXT:  vector.transfer_read
// WHY:         dimension 0 of the vector does not have stride 2
func.func @rows_apart(%m: memref<9x5xbf16>, %i: index, %pad: bf16) -> vector<3x2xbf16> {
  %v = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<9x5xbf16>, vector<3x2xbf16>
  return %v : vector<3x2xbf16>
}
