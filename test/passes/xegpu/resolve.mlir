// RUN: tilescope-opt %s --mlir-print-local-scope --tile-xegpu-resolve-conflicts | FileCheck %s
#p = #xegpu.layout<sg_layout = [2, 2], sg_data = [16, 16]>
#q = #xegpu.layout<sg_layout = [4, 1], sg_data = [8, 32]>
!v = vector<32x32xf32>
!d = !xegpu.mem_desc<32x32xf32>

// The sum stays in the layout of what the loop loads, and is converted once.
// CHECK-LABEL: @after_the_loop
// CHECK-NOT: convert_layout
// CHECK: scf.yield
// CHECK: convert_layout
// CHECK-NOT: convert_layout
func.func @after_the_loop(%d: !d, %n: index) {
  %zero = arith.constant dense<0.0> : !v
  %sum = scf.for %i = %n to %n step %n iter_args(%acc = %zero) -> !v {
    %v = xegpu.load_matrix %d[0, 0] <{layout = #p}> : !d -> !v
    %next = arith.addf %acc, %v : !v
    scf.yield %next : !v
  }
  xegpu.store_matrix %sum, %d[0, 0] <{layout = #q}> : !v, !d
  return
}

// CHECK-LABEL: @before_the_loop
// CHECK: convert_layout
// CHECK: scf.for
// CHECK-NOT: convert_layout
func.func @before_the_loop(%d: !d, %n: index) {
  %v = xegpu.load_matrix %d[0, 0] <{layout = #p}> : !d -> !v
  scf.for %i = %n to %n step %n {
    xegpu.store_matrix %v, %d[0, 0] <{layout = #q}> : !v, !d
    xegpu.store_matrix %v, %d[0, 0] <{layout = #q}> : !v, !d
  }
  return
}

// CHECK-LABEL: @once_for_three_operands
// CHECK-NOT: convert_layout
// CHECK: math.fma
// CHECK-NEXT: convert_layout
func.func @once_for_three_operands(%d: !d) {
  %a = xegpu.load_matrix %d[0, 0] <{layout = #p}> : !d -> !v
  %b = xegpu.load_matrix %d[0, 0] <{layout = #p}> : !d -> !v
  %c = xegpu.load_matrix %d[0, 0] <{layout = #p}> : !d -> !v
  %r = math.fma %a, %b, %c : !v
  xegpu.store_matrix %r, %d[0, 0] <{layout = #q}> : !v, !d
  return
}

// CHECK-LABEL: @copies_what_is_cheap
// CHECK-COUNT-2: create_nd_tdesc
// CHECK-COUNT-2: vector.broadcast
// CHECK-NOT: convert_layout
func.func @copies_what_is_cheap(%m: memref<64x32xf32>, %x: f32) {
  %t = xegpu.create_nd_tdesc %m : memref<64x32xf32> -> !xegpu.tensor_desc<32x32xf32>
  %v = vector.broadcast %x : f32 to !v
  xegpu.store_nd %v, %t[0, 0] {layout = #p} : !v, !xegpu.tensor_desc<32x32xf32>
  xegpu.store_nd %v, %t[32, 0] {layout = #q} : !v, !xegpu.tensor_desc<32x32xf32>
  return
}
