// RUN: tilescope-opt %s --mlir-print-local-scope --split-input-file --tile-xegpu-propagate=layout-kind=lane --verify-diagnostics=only-expected | FileCheck %s
// In each function a conversion that changes nothing stands for the user.

// CHECK-LABEL: @collapse
// CHECK: constant {layout_result_0 = #xegpu.layout<lane_layout = [1, 1, 16], lane_data = [1, 1, 2]>
func.func @collapse() {
  %s = arith.constant dense<1.0> : vector<4x8x64xf32>
  %r = vector.shape_cast %s : vector<4x8x64xf32> to vector<2048xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [16], lane_data = [2]>, target_layout = #xegpu.layout<lane_layout = [16], lane_data = [2]>}> : vector<2048xf32>
  return
}

// -----
// CHECK-LABEL: @reduce
// CHECK: constant {layout_result_0 = #xegpu.layout<lane_layout = [1, 1, 16], lane_data = [1, 1, 1]>
func.func @reduce(%z: vector<16x64xf32>) {
  %s = arith.constant dense<1.0> : vector<16x32x64xf32>
  %r = vector.multi_reduction <add>, %s, %z [1] : vector<16x32x64xf32> to vector<16x64xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>, target_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>}> : vector<16x64xf32>
  return
}

// -----
// CHECK-LABEL: @narrow
// CHECK: constant {layout_result_0 = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>
// CHECK: bitcast {{.*}}lane_layout = [1, 16], lane_data = [1, 4]
func.func @narrow() {
  %s = arith.constant dense<1.0> : vector<4x128xf32>
  %r = vector.bitcast %s : vector<4x128xf32> to vector<4x512xi8>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>, target_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>}> : vector<4x512xi8>
  return
}

// -----
// CHECK-LABEL: @widen
// CHECK: constant {layout_result_0 = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 2]>
func.func @widen() {
  %s = arith.constant dense<1.0> : vector<8x32xf16>
  %r = vector.bitcast %s : vector<8x32xf16> to vector<8x16xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>, target_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>}> : vector<8x16xf32>
  return
}

// -----
// CHECK-LABEL: @insert_keeps_packed
// CHECK: constant {layout_result_0 = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 2]>
func.func @insert_keeps_packed(%into: vector<4x64xf16>) {
  %s = arith.constant dense<1.0> : vector<2x32xf16>
  %r = vector.insert_strided_slice %s, %into {offsets = [0, 0], strides = [1, 1]} : vector<2x32xf16> into vector<4x64xf16>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 2]>, target_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 2]>}> : vector<4x64xf16>
  return
}

// -----
// CHECK-LABEL: @gather
// CHECK: step {layout_result_0 = #xegpu.layout<lane_layout = [16], lane_data = [16]>
func.func @gather(%m: i64, %k: vector<512xi1>) {
  %at = vector.step : vector<512xindex>
  %r = xegpu.load %m[%at], %k : i64, vector<512xindex>, vector<512xi1> -> vector<512xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [16], lane_data = [32]>, target_layout = #xegpu.layout<lane_layout = [16], lane_data = [32]>}> : vector<512xf32>
  return
}

// -----
// CHECK-LABEL: @gather_in_chunks
// CHECK: step {layout_result_0 = #xegpu.layout<lane_layout = [16], lane_data = [1]>
// CHECK: xegpu.load {{.*}}lane_layout = [16, 1], lane_data = [1, 16]
func.func @gather_in_chunks(%m: i64, %k: vector<16xi1>) {
  %at = vector.step : vector<16xindex>
  %r = xegpu.load %m[%at], %k <{chunk_size = 32}> : i64, vector<16xindex>, vector<16xi1> -> vector<16x32xf16>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 32]>, target_layout = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 32]>}> : vector<16x32xf16>
  return
}

// -----
// CHECK-LABEL: @scatter
// CHECK: xegpu.store {{.*}}layout = #xegpu.layout<lane_layout = [16], lane_data = [1]>
func.func @scatter(%v: vector<64xf32>, %m: i64, %at: vector<64xindex>, %k: vector<64xi1>) {
  xegpu.store %v, %m[%at], %k : vector<64xf32>, i64, vector<64xindex>, vector<64xi1>
  return
}

// -----
// CHECK-LABEL: @scatter_in_chunks
// CHECK: xegpu.store {{.*}}layout = #xegpu.layout<lane_layout = [16, 1], lane_data = [1, 8]>
func.func @scatter_in_chunks(%v: vector<16x8xf16>, %m: i64, %at: vector<16xindex>, %k: vector<16xi1>) {
  xegpu.store %v, %m[%at], %k <{chunk_size = 8}> : vector<16x8xf16>, i64, vector<16xindex>, vector<16xi1>
  return
}

// -----
// CHECK-LABEL: @dpas_of_bytes
// CHECK: layout_a = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 2]>
// CHECK-SAME: layout_b = #xegpu.layout<lane_layout = [1, 16], lane_data = [4, 1]>
// CHECK-SAME: layout_cd = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>
func.func @dpas_of_bytes(%a: vector<24x64xi8>, %b: vector<64x32xi8>) {
  %c = xegpu.dpas %a, %b : vector<24x64xi8>, vector<64x32xi8> -> vector<24x32xi32>
  return
}

// -----
func.func @insert_too_narrow(%into: vector<4x64xf32>) {
  %s = arith.constant dense<1.0> : vector<4x8xf32>
  // expected-warning @below {{the inserted vector's last extent, 8, is less than the 16 lanes}}
  %r = vector.insert_strided_slice %s, %into {offsets = [0, 0], strides = [1, 1]} : vector<4x8xf32> into vector<4x64xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>, target_layout = #xegpu.layout<lane_layout = [1, 16], lane_data = [1, 1]>}> : vector<4x64xf32>
  return
}
