// RUN: tilescope-opt %s --tile-unshare-empties | FileCheck %s

// CHECK-LABEL: @two_writers
// CHECK-NEXT:  %[[FIRST:.*]] = tensor.empty
// CHECK-NEXT:  linalg.fill {{.*}} outs(%[[FIRST]] :
// CHECK-NEXT:  %[[SECOND:.*]] = tensor.empty
// CHECK-NEXT:  linalg.fill {{.*}} outs(%[[SECOND]] :
!t = tensor<3x5xf32>
func.func @two_writers(%x: f32, %y: f32) -> (!t, !t) {
  %empty = tensor.empty() : !t
  %a = linalg.fill ins(%x : f32) outs(%empty : !t) -> !t
  %b = linalg.fill ins(%y : f32) outs(%empty : !t) -> !t
  return %a, %b : !t, !t
}

// A writer in a loop keeps its buffer outside that loop.
// CHECK-LABEL: @writer_in_a_loop
// CHECK-NEXT:  tensor.empty
// CHECK-NOT:   tensor.empty
func.func @writer_in_a_loop(%x: f32, %from: index, %to: index, %step: index) -> !t {
  %empty = tensor.empty() : !t
  %a = linalg.fill ins(%x : f32) outs(%empty : !t) -> !t
  %r = scf.for %i = %from to %to step %step iter_args(%last = %a) -> !t {
    %b = linalg.exp ins(%last : !t) outs(%empty : !t) -> !t
    scf.yield %b : !t
  }
  return %r : !t
}
