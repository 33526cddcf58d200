// RUN: tilescope-opt %s --tile-xegpu-fit-spirv --split-input-file --verify-diagnostics | FileCheck %s

// 16320 is 1.5 in bf16.
// CHECK-LABEL: @store
// CHECK-NEXT:  %[[ONE:.*]] = llvm.load %arg0 : !llvm.ptr -> f32
// CHECK-NEXT:  llvm.store %[[ONE]], %arg1 : f32
// CHECK-NEXT:  %[[BITS:.*]] = llvm.mlir.constant(16320 : i16) : i16
// CHECK-NEXT:  llvm.store %[[BITS]], %arg0 : i16
llvm.func @store(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.load %from : !llvm.ptr -> vector<1xf32>
  llvm.store %one, %to : vector<1xf32>, !llvm.ptr
  %half = llvm.mlir.constant(1.5 : bf16) : bf16
  llvm.store %half, %from : bf16, !llvm.ptr
  llvm.return
}

// -----

// expected-error @below {{llvm.fadd computes in bf16, which SPIR-V cannot; extend its operands to f32}}
module {
  llvm.func @add(%x: bf16) -> bf16 {
    %r = llvm.fadd %x, %x : bf16
    llvm.return %r : bf16
  }
}
