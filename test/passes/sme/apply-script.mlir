// RUN: tilescope-opt %s --tile-apply-script --split-input-file | FileCheck %s

// CHECK-LABEL: @scripted
// CHECK-NEXT:  linalg.generic
module attributes {transform.with_named_sequence} {
  func.func @scripted(%a: memref<3xf32>, %b: memref<3xf32>) {
    linalg.exp ins(%a : memref<3xf32>) outs(%b : memref<3xf32>)
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %generic = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// Without an entry point, where transform-interpreter fails, nothing runs.
// CHECK-LABEL: @library_only
// CHECK-NEXT:  linalg.exp
module attributes {transform.with_named_sequence} {
  func.func @library_only(%a: memref<3xf32>, %b: memref<3xf32>) {
    linalg.exp ins(%a : memref<3xf32>) outs(%b : memref<3xf32>)
    return
  }
  transform.named_sequence @helper(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %generic = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
