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

// CHECK-LABEL: @in_parallel
// CHECK:       scf.forall
// CHECK-NEXT:  memref.alloca_scope
// CHECK-NEXT:  memref.alloca() : memref<5xf32>
// CHECK-NEXT:  %[[LARGE:.*]] = memref.alloc() : memref<5000xf32>
// CHECK:       memref.dealloc %[[LARGE]]
func.func @in_parallel(%x: f32, %out: memref<7xf32>) {
  scf.forall (%i) in (5) {
    %small = memref.alloc() : memref<5xf32>
    %large = memref.alloc() : memref<5000xf32>
    memref.store %x, %small[%i] : memref<5xf32>
    memref.store %x, %large[%i] : memref<5000xf32>
    %a = memref.load %small[%i] : memref<5xf32>
    %b = memref.load %large[%i] : memref<5000xf32>
    %sum = arith.addf %a, %b : f32
    memref.store %sum, %out[%i] : memref<7xf32>
  }
  return
}
