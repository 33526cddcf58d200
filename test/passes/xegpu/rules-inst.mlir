// RUN: tilescope-opt %s --mlir-print-local-scope --split-input-file --tile-xegpu-propagate=layout-kind=inst --verify-diagnostics=only-expected | FileCheck %s
// In each function a conversion that changes nothing stands for the user.

// CHECK-LABEL: @collapse
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [1, 1, 16]>
func.func @collapse() {
  %s = arith.constant dense<1.0> : vector<8x16x32xf32>
  %r = vector.shape_cast %s : vector<8x16x32xf32> to vector<1x4096xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 16]>, target_layout = #xegpu.layout<inst_data = [1, 16]>}> : vector<1x4096xf32>
  return
}

// -----
// CHECK-LABEL: @reduce
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [1, 16]>
func.func @reduce(%z: vector<64xf32>) {
  %s = arith.constant dense<1.0> : vector<32x64xf32>
  %r = vector.multi_reduction <add>, %s, %z [0] : vector<32x64xf32> to vector<64xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [16]>, target_layout = #xegpu.layout<inst_data = [16]>}> : vector<64xf32>
  return
}

// -----
// CHECK-LABEL: @narrow_by_two
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [1, 16]>
// CHECK: bitcast {{.*}}inst_data = [1, 32]
func.func @narrow_by_two() {
  %s = arith.constant dense<1.0> : vector<8x32xf32>
  %r = vector.bitcast %s : vector<8x32xf32> to vector<8x64xf16>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 16]>, target_layout = #xegpu.layout<inst_data = [1, 16]>}> : vector<8x64xf16>
  return
}

// -----
// CHECK-LABEL: @narrow_by_four
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [1, 16]>
// CHECK: bitcast {{.*}}inst_data = [1, 64]
func.func @narrow_by_four() {
  %s = arith.constant dense<1.0> : vector<4x128xf32>
  %r = vector.bitcast %s : vector<4x128xf32> to vector<4x512xi8>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 16]>, target_layout = #xegpu.layout<inst_data = [1, 16]>}> : vector<4x512xi8>
  return
}

// -----
// CHECK-LABEL: @insert_keeps_packed
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [1, 64]>
func.func @insert_keeps_packed(%into: vector<8x64xi8>) {
  %s = arith.constant dense<1> : vector<4x64xi8>
  %r = vector.insert_strided_slice %s, %into {offsets = [0, 0], strides = [1, 1]} : vector<4x64xi8> into vector<8x64xi8>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 64]>, target_layout = #xegpu.layout<inst_data = [1, 64]>}> : vector<8x64xi8>
  return
}

// -----
// CHECK-LABEL: @insert_too_short_to_pack
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [1, 32]>
func.func @insert_too_short_to_pack(%into: vector<8x64xi8>) {
  %s = arith.constant dense<1> : vector<4x32xi8>
  %r = vector.insert_strided_slice %s, %into {offsets = [0, 0], strides = [1, 1]} : vector<4x32xi8> into vector<8x64xi8>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 64]>, target_layout = #xegpu.layout<inst_data = [1, 64]>}> : vector<8x64xi8>
  return
}

// -----
// CHECK-LABEL: @insert_between_tiles
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [1, 16]>
func.func @insert_between_tiles(%into: vector<8x64xi8>) {
  %s = arith.constant dense<1> : vector<4x32xi8>
  %r = vector.insert_strided_slice %s, %into {offsets = [0, 16], strides = [1, 1]} : vector<4x32xi8> into vector<8x64xi8>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 32]>, target_layout = #xegpu.layout<inst_data = [1, 32]>}> : vector<8x64xi8>
  return
}

// -----
// CHECK-LABEL: @collapse_keeps_each_tile
// CHECK: constant {layout_result_0 = #xegpu.layout<inst_data = [2, 16]>
func.func @collapse_keeps_each_tile() {
  %s = arith.constant dense<1.0> : vector<8x16xf32>
  %r = vector.shape_cast %s : vector<8x16xf32> to vector<128xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [32]>, target_layout = #xegpu.layout<inst_data = [32]>}> : vector<128xf32>
  return
}

// -----
// CHECK-LABEL: @gather
// CHECK: step {layout_result_0 = #xegpu.layout<inst_data = [256]>
func.func @gather(%m: i64, %k: vector<512xi1>) {
  %at = vector.step : vector<512xindex>
  %r = xegpu.load %m[%at], %k : i64, vector<512xindex>, vector<512xi1> -> vector<512xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [512]>, target_layout = #xegpu.layout<inst_data = [512]>}> : vector<512xf32>
  return
}

// -----
// CHECK-LABEL: @gather_in_chunks
// CHECK: step {layout_result_0 = #xegpu.layout<inst_data = [16]>
// CHECK: xegpu.load {{.*}}inst_data = [16, 16]
func.func @gather_in_chunks(%m: i64, %k: vector<32xi1>) {
  %at = vector.step : vector<32xindex>
  %r = xegpu.load %m[%at], %k <{chunk_size = 32}> : i64, vector<32xindex>, vector<32xi1> -> vector<32x32xf16>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [32, 32]>, target_layout = #xegpu.layout<inst_data = [32, 32]>}> : vector<32x32xf16>
  return
}

// -----
// CHECK-LABEL: @scatter
// CHECK: xegpu.store {{.*}}layout = #xegpu.layout<inst_data = [16]>
func.func @scatter(%v: vector<64xf32>, %m: i64, %at: vector<64xindex>, %k: vector<64xi1>) {
  xegpu.store %v, %m[%at], %k : vector<64xf32>, i64, vector<64xindex>, vector<64xi1>
  return
}

// -----
// CHECK-LABEL: @scatter_in_chunks
// CHECK: xegpu.store {{.*}}layout = #xegpu.layout<inst_data = [16, 16]>
func.func @scatter_in_chunks(%v: vector<32x32xf16>, %m: i64, %at: vector<32xindex>, %k: vector<32xi1>) {
  xegpu.store %v, %m[%at], %k <{chunk_size = 32}> : vector<32x32xf16>, i64, vector<32xindex>, vector<32xi1>
  return
}

// -----
// CHECK-LABEL: @dpas
// CHECK: layout_a = #xegpu.layout<inst_data = [4, 16]>
// CHECK-SAME: layout_b = #xegpu.layout<inst_data = [16, 16]>
// CHECK-SAME: layout_cd = #xegpu.layout<inst_data = [4, 16]>
func.func @dpas(%a: vector<12x32xf16>, %b: vector<32x32xf16>) {
  %c = xegpu.dpas %a, %b : vector<12x32xf16>, vector<32x32xf16> -> vector<12x32xf32>
  return
}

// -----
func.func @narrow_does_not_divide() {
  %s = arith.constant dense<1.0> : vector<8x24xf32>
  // expected-error @below {{must be a multiple of 32, and 32 does not divide the result's last extent, 48}}
  %r = vector.bitcast %s : vector<8x24xf32> to vector<8x48xf16>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 16]>, target_layout = #xegpu.layout<inst_data = [1, 16]>}> : vector<8x48xf16>
  return
}

// -----
func.func @other_cast() {
  %s = arith.constant dense<1.0> : vector<6x32xf32>
  // expected-error @below {{cast from 6x32 to 4x48}}
  %r = vector.shape_cast %s : vector<6x32xf32> to vector<4x48xf32>
  %user = xegpu.convert_layout %r <{input_layout = #xegpu.layout<inst_data = [1, 16]>, target_layout = #xegpu.layout<inst_data = [1, 16]>}> : vector<4x48xf32>
  return
}
