// RUN: tilescope-opt %s --tile-legalize --tile-free-buffers | FileCheck %s

func.func private @keep(memref<4xf32>)

// A returned argument stays the same buffer.
// CHECK-LABEL: @same
// CHECK-NEXT: return %arg0
func.func @same(%buffer: memref<4xf32>) -> memref<4xf32> {
  return %buffer : memref<4xf32>
}

// CHECK-LABEL: @make
// CHECK-NOT: memref.dealloc
func.func @make() -> memref<4xf32> {
  %buffer = memref.alloc() : memref<4xf32>
  return %buffer : memref<4xf32>
}

// CHECK-LABEL: @mixed
// CHECK: %[[OWN:.*]] = memref.alloc
// CHECK: %[[KEPT:.*]] = memref.alloc
// CHECK: %[[MADE:.*]] = call @make
// CHECK-NEXT: call @same
// CHECK-NEXT: memref.copy
// CHECK-NEXT: memref.dealloc %[[MADE]]
// CHECK-NEXT: call @keep(%[[KEPT]])
// CHECK-NEXT: memref.dealloc %[[OWN]]
// CHECK-NEXT: return
func.func @mixed() {
  %own = memref.alloc() : memref<4xf32>
  %kept = memref.alloc() : memref<4xf32>
  %made = call @make() : () -> memref<4xf32>
  %alias = call @same(%made) : (memref<4xf32>) -> memref<4xf32>
  memref.copy %alias, %own : memref<4xf32> to memref<4xf32>
  call @keep(%kept) : (memref<4xf32>) -> ()
  memref.dealloc %own : memref<4xf32>
  return
}
