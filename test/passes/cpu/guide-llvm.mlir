// RUN: tilescope-opt %s --tile-guide-llvm | FileCheck %s

// CHECK:       #llvm.loop_unroll<disable = true>
// CHECK-LABEL: @eight_sums
// CHECK:       } {loop_annotation = #
!v = vector<4xf32>
func.func @eight_sums(%v: !v, %from: index, %to: index, %step: index) -> !v {
  %r:8 = scf.for %i = %from to %to step %step
      iter_args(%a = %v, %b = %v, %c = %v, %d = %v, %e = %v, %f = %v, %g = %v, %h = %v)
      -> (!v, !v, !v, !v, !v, !v, !v, !v) {
    scf.yield %b, %c, %d, %e, %f, %g, %h, %a : !v, !v, !v, !v, !v, !v, !v, !v
  }
  return %r#0 : !v
}

// CHECK-LABEL: @two_sums
// CHECK:       scf.for
// CHECK-NOT:   loop_annotation
func.func @two_sums(%v: !v, %from: index, %to: index, %step: index) -> !v {
  %r:2 = scf.for %i = %from to %to step %step iter_args(%a = %v, %b = %v) -> (!v, !v) {
    scf.yield %b, %a : !v, !v
  }
  return %r#0 : !v
}

// CHECK-LABEL: @masked
// CHECK-NEXT:  %[[BITS:.*]] = llvm.intr.masked.load {{.*}} -> vector<8xi16>
// CHECK-NEXT:  llvm.bitcast %[[BITS]] : vector<8xi16> to vector<8xbf16>
// CHECK-NEXT:  llvm.intr.masked.load {{.*}} -> vector<8xf16>
func.func @masked(%p: !llvm.ptr, %mask: vector<8xi1>) -> (vector<8xbf16>, vector<8xf16>) {
  %a = llvm.intr.masked.load %p, %mask {alignment = 2 : i32} : (!llvm.ptr, vector<8xi1>) -> vector<8xbf16>
  %b = llvm.intr.masked.load %p, %mask {alignment = 2 : i32} : (!llvm.ptr, vector<8xi1>) -> vector<8xf16>
  return %a, %b : vector<8xbf16>, vector<8xf16>
}
