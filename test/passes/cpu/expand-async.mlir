// A token's reference is dropped as often whether or not the input counts references itself.
// RUN: tilescope-opt %s --tile-expand-ops | FileCheck %s
// RUN: tilescope-opt %s --async-to-async-runtime --async-runtime-ref-counting --tile-expand-ops | FileCheck %s

// CHECK-LABEL: func.func @wait(
// CHECK:       call @mlirAsyncRuntimeAwaitToken
// CHECK:       call @mlirAsyncRuntimeDropRef
// CHECK-NOT:   call @mlirAsyncRuntimeDropRef
// CHECK:       return
func.func @wait(%x: f32, %to: memref<f32>) {
  %token = async.execute {
    memref.store %x, %to[] : memref<f32>
    async.yield
  }
  async.await %token : !async.token
  return
}
