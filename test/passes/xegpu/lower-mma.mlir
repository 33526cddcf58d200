// RUN: tilescope-opt %s --tile-xegpu-lower-mma --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @unsigned_by_signed
// CHECK-NEXT:  %[[SUM:.*]] = llvm.call spir_funccc @_Z36intel_sub_group_u8_i8_matrix_mad_k32Dv4_tDv8_iDv4_i(%arg0, %arg1, %arg2)
// CHECK-NEXT:  return %[[SUM]]
func.func @unsigned_by_signed(%a: vector<4xi16>, %b: vector<8xi32>, %c: vector<4xi32>) -> vector<4xi32> {
  %d = xevm.mma %a, %b, %c {shape = <m = 4, n = 16, k = 32>, types = <d = s32, a = u8, b = s8, c = s32>}
      : (vector<4xi16>, vector<8xi32>, vector<4xi32>) -> vector<4xi32>
  return %d : vector<4xi32>
}

// -----

func.func @three_rows(%a: vector<3xi16>, %b: vector<8xi32>, %c: vector<3xi32>) -> vector<3xi32> {
  // expected-error @below {{M, N and K are 3, 16 and 32; the built-ins have 1, 2, 4 or 8, 16 and 32}}
  %d = xevm.mma %a, %b, %c {shape = <m = 3, n = 16, k = 32>, types = <d = s32, a = u8, b = s8, c = s32>}
      : (vector<3xi16>, vector<8xi32>, vector<3xi32>) -> vector<3xi32>
  return %d : vector<3xi32>
}
