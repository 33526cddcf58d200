// RUN: tilescope-opt %s --mlir-print-local-scope --split-input-file --tile-xegpu-propagate=layout-kind=subgroup --verify-diagnostics=only-expected | FileCheck %s
#slice = #xegpu.slice<#xegpu.layout<sg_layout = [4, 8], sg_data = [8, 8]>, dims = [1]>
// CHECK-LABEL: @reduce_for_a_slice
// CHECK: constant {layout_result_0 = #xegpu.layout<sg_layout = [4, 8], sg_data = [8, 8]>} {{.*}}32x64
func.func @reduce_for_a_slice(%d: !xegpu.mem_desc<1x32xf32>, %z: vector<32xf32>) {
  %s = arith.constant dense<1.0> : vector<32x64xf32>
  %r = vector.multi_reduction <add>, %s, %z [1] : vector<32x64xf32> to vector<32xf32>
  xegpu.store_matrix %r, %d[0, 0] <{layout = #slice}> : vector<32xf32>, !xegpu.mem_desc<1x32xf32>
  return
}

// -----
// CHECK-LABEL: @reduce_for_a_plain_user
// CHECK: constant {layout_result_0 = #xegpu.layout<sg_layout = [32, 1], sg_data = [1, 64]>} {{.*}}32x64
func.func @reduce_for_a_plain_user(%d: !xegpu.mem_desc<1x32xf32>, %z: vector<32xf32>) {
  %s = arith.constant dense<1.0> : vector<32x64xf32>
  %r = vector.multi_reduction <add>, %s, %z [1] : vector<32x64xf32> to vector<32xf32>
  xegpu.store_matrix %r, %d[0, 0] <{layout = #xegpu.layout<sg_layout = [32], sg_data = [1]>}> : vector<32xf32>, !xegpu.mem_desc<1x32xf32>
  return
}

// -----
#all = #xegpu.layout<sg_layout = [2, 4], sg_data = [16, 16]>
// CHECK-LABEL: @through_views
// CHECK: constant {layout_result_0 = #xegpu.layout<sg_layout = [4, 2], sg_data = [16, 16], order = [0, 1]>} {{.*}}64x32xf32
// CHECK: constant {layout_result_0 = #xegpu.slice<#xegpu.layout<sg_layout = [2, 4], sg_data = [16, 16]>, dims = [0]>} {{.*}}<64xf32
// CHECK: constant {layout_result_0 = #xegpu.slice<#xegpu.layout<sg_layout = [2, 4], sg_data = [16, 1]>, dims = [1]>} {{.*}}<32xf32
// CHECK: constant {layout_result_0 = #xegpu.layout<sg_layout = [2, 4], sg_data = [16, 32]>} {{.*}}32x128xf16
// CHECK: constant {layout_result_0 = #xegpu.layout<sg_layout = [4], sg_data = [16]>} {{.*}}<64xf32
// CHECK-NOT: layout_operand
func.func @through_views(%d: !xegpu.mem_desc<32x64xf32>) {
  %turned = arith.constant dense<1.0> : vector<64x32xf32>
  %row = arith.constant dense<2.0> : vector<64xf32>
  %column = arith.constant dense<3.0> : vector<32xf32>
  %halves = arith.constant dense<4.0> : vector<32x128xf16>
  %part = arith.constant dense<5.0> : vector<64xf32>
  %a = vector.transpose %turned, [1, 0] : vector<64x32xf32> to vector<32x64xf32>
  %b = vector.broadcast %row : vector<64xf32> to vector<32x64xf32>
  %unit = vector.shape_cast %column : vector<32xf32> to vector<32x1xf32>
  %c = vector.broadcast %unit : vector<32x1xf32> to vector<32x64xf32>
  %e = vector.bitcast %halves : vector<32x128xf16> to vector<32x64xf32>
  %f = math.fma %a, %b, %c {layout_operand_0 = #xegpu.layout<inst_data = [8, 16]>} : vector<32x64xf32>
  %g = arith.addf %e, %f {layout_result_0 = #xegpu.layout<sg_layout = [8, 1], sg_data = [4, 64]>} : vector<32x64xf32>
  %h = vector.insert_strided_slice %part, %g {offsets = [0, 0], strides = [1]} : vector<64xf32> into vector<32x64xf32>
  xegpu.store_matrix %h, %d[0, 0] <{layout = #all}> : vector<32x64xf32>, !xegpu.mem_desc<32x64xf32>
  return
}

// -----
// CHECK-LABEL: @picks_for_the_block_size
// CHECK: load_nd {{.*}}<{layout = #xegpu.layout<sg_layout = [2, 4], sg_data = [32, 48]>}>
// CHECK: load_nd {{.*}}<{layout = #xegpu.layout<sg_layout = [2, 4], sg_data = [48, 32]>}>
gpu.module @m {
  gpu.func @picks_for_the_block_size(%ta: !xegpu.tensor_desc<64x48xf16>, %tb: !xegpu.tensor_desc<48x128xf16>, %tc: !xegpu.tensor_desc<64x128xf32>) kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %a = xegpu.load_nd %ta[0, 0] : !xegpu.tensor_desc<64x48xf16> -> vector<64x48xf16>
    %b = xegpu.load_nd %tb[0, 0] : !xegpu.tensor_desc<48x128xf16> -> vector<48x128xf16>
    %c = xegpu.dpas %a, %b : vector<64x48xf16>, vector<48x128xf16> -> vector<64x128xf32>
    xegpu.store_nd %c, %tc[0, 0] : vector<64x128xf32>, !xegpu.tensor_desc<64x128xf32>
    gpu.return
  }
}

// -----
func.func @scatter_needs_its_layout(%v: vector<32x64xf32>, %d: !xegpu.mem_desc<32x64xf32>) {
  // expected-error @below {{its sg_layout must be given}}
  xegpu.store_matrix %v, %d[0, 0] : vector<32x64xf32>, !xegpu.mem_desc<32x64xf32>
  return
}

// -----
func.func @subgroups_remain(%s: vector<4x2xf32>, %z: vector<4xf32>, %d: !xegpu.mem_desc<1x4xf32>) {
  // expected-error @below {{32 subgroups do not fit a reduction of 4x2 over [1]: after sg_layout [4, 2], a factor of 4 remains}}
  %r = vector.multi_reduction <add>, %s, %z [1] : vector<4x2xf32> to vector<4xf32>
  xegpu.store_matrix %r, %d[0, 0] <{layout = #xegpu.slice<#xegpu.layout<sg_layout = [8, 4], sg_data = [1, 1]>, dims = [0]>}> : vector<4xf32>, !xegpu.mem_desc<1x4xf32>
  return
}

// -----
func.func @split_changes_owners(%s: vector<2048xf32>, %d: !xegpu.mem_desc<32x64xf32>) {
  // expected-warning @below {{2048 as sg [4] x [512] to 32x64 as sg [2, 2] x [16, 32] does not keep the owners: 1024 of 2048}}
  %r = vector.shape_cast %s : vector<2048xf32> to vector<32x64xf32>
  xegpu.store_matrix %r, %d[0, 0] <{layout = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 32]>}> : vector<32x64xf32>, !xegpu.mem_desc<32x64xf32>
  return
}
