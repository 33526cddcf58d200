// RUN: tilescope-opt %s --convert-vector-to-amx --tile-amx-keep-tiles | FileCheck %s
// RUN: tilescope why %s -p convert-vector-to-amx,tile-amx-keep-tiles --json | FileCheck %s --check-prefix=WHY
// RUN: tilescope check %s -p convert-vector-to-amx,tile-amx-keep-tiles --entry carried_from_zero
// RUN: tilescope check %s -p convert-vector-to-amx,tile-amx-keep-tiles --entry two_tiles_of_one_buffer
// RUN: tilescope check %s -p convert-vector-to-amx,tile-amx-keep-tiles --entry overlapping_tiles

#vnni = {
  indexing_maps = [affine_map<(m, n, k, v) -> (m, k, v)>, affine_map<(m, n, k, v) -> (k, n, v)>,
                   affine_map<(m, n, k, v) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
!A = memref<5x3x4x4xi8>
!B = memref<5x4x6x4xi8>
!C = memref<3x12xi32>
!a = !amx.tile<3x16xi8>
!b = !amx.tile<4x24xi8>
!c = !amx.tile<3x6xi32>

// The stock pass sends a carried vector through two stack buffers in each iteration.
// CHECK-LABEL: @carried_from_zero
// CHECK-NOT:   alloca
// CHECK:       %[[ZERO:.*]] = amx.tile_zero
// CHECK:       %[[SUM:.*]] = scf.for {{.*}} = %[[ZERO]]) -> (!amx.tile<3x6xi32>)
// CHECK-NOT:   {{alloca|tile_store}}
// CHECK:       scf.yield
// CHECK-NOT:   alloca
// CHECK:       amx.tile_store %arg2[{{.*}}], %[[SUM]]
// CHECK-NEXT:  return
func.func @carried_from_zero(%A: !A, %B: !B, %C: !C) {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %5 = arith.constant 5 : index
  %pad = ub.poison : i8
  %zero = arith.constant dense<0> : vector<3x6xi32>
  %r = scf.for %k = %0 to %5 step %1 iter_args(%sum = %zero) -> vector<3x6xi32> {
    %a = vector.transfer_read %A[%k, %0, %0, %0], %pad {in_bounds = [true, true, true]} : !A, vector<3x4x4xi8>
    %b = vector.transfer_read %B[%k, %0, %0, %0], %pad {in_bounds = [true, true, true]} : !B, vector<4x6x4xi8>
    %d = vector.contract #vnni %a, %b, %sum : vector<3x4x4xi8>, vector<4x6x4xi8> into vector<3x6xi32>
    scf.yield %d : vector<3x6xi32>
  }
  vector.transfer_write %r, %C[%0, %1] : vector<3x6xi32>, !C
  return
}

// CHECK-LABEL:   @two_tiles_of_one_buffer
// CHECK-COUNT-2: amx.tile_load %arg2
// CHECK-NEXT:    scf.for
// CHECK-NEXT:    amx.tile_load %arg0
// CHECK-NEXT:    amx.tile_load %arg1
// CHECK-COUNT-3: amx.tile_muli
// CHECK-NEXT:    scf.yield
// CHECK-COUNT-2: amx.tile_store
func.func @two_tiles_of_one_buffer(%A: memref<15x16xi8>, %B: memref<15x24xi8>, %C: !C {llvm.noalias}) {
  %0 = arith.constant 0 : index
  %3 = arith.constant 3 : index
  %6 = arith.constant 6 : index
  %12 = arith.constant 12 : index
  scf.for %k = %0 to %12 step %3 {
    %a = amx.tile_load %A[%k, %0] : memref<15x16xi8> into !a
    %b = amx.tile_load %B[%k, %0] : memref<15x24xi8> into !b
    %c0 = amx.tile_load %C[%0, %0] : !C into !c
    %d0 = amx.tile_muli %a, %b, %c0 : !a, !b, !c
    amx.tile_store %C[%0, %0], %d0 : !C, !c
    %again = amx.tile_load %A[%k, %0] : memref<15x16xi8> into !a
    %c1 = amx.tile_load %C[%0, %6] : !C into !c
    %d1 = amx.tile_muli %again zext, %b, %c1 : !a, !b, !c
    amx.tile_store %C[%0, %6], %d1 : !C, !c
    %c2 = amx.tile_load %C[%0, %0] : !C into !c
    %d2 = amx.tile_muli %again, %b zext, %c2 : !a, !b, !c
    amx.tile_store %C[%0, %0], %d2 : !C, !c
  }
  return
}

// CHECK-LABEL: @overlapping_tiles
// CHECK-NOT:   amx
// CHECK:       scf.for
// CHECK-NOT:   iter_args
// CHECK:       return
// WHY:         amx.tile_load in the loop may use the same memory
func.func @overlapping_tiles(%A: memref<15x16xi8>, %B: memref<15x24xi8>, %C: !C {llvm.noalias}) {
  %0 = arith.constant 0 : index
  %5 = arith.constant 5 : index
  %12 = arith.constant 12 : index
  scf.for %k = %0 to %12 step %5 {
    %a = amx.tile_load %A[%k, %0] : memref<15x16xi8> into !a
    %b = amx.tile_load %B[%k, %0] : memref<15x24xi8> into !b
    %c0 = amx.tile_load %C[%0, %0] : !C into !c
    %c1 = amx.tile_load %C[%0, %5] : !C into !c
    %d0 = amx.tile_muli %a, %b, %c0 : !a, !b, !c
    %d1 = amx.tile_muli %a, %b, %c1 : !a, !b, !c
    amx.tile_store %C[%0, %0], %d0 : !C, !c
    amx.tile_store %C[%0, %5], %d1 : !C, !c
  }
  return
}

// A loop that may never run must not gain an access.
// CHECK-LABEL: @perhaps_empty
// CHECK:       scf.if
// CHECK-NEXT:  amx.tile_load %arg2
// CHECK-NEXT:  scf.for {{.*}} iter_args
func.func @perhaps_empty(%A: memref<?x16xi8>, %B: memref<?x24xi8>, %C: !C {llvm.noalias}, %n: index) {
  %0 = arith.constant 0 : index
  %4 = arith.constant 4 : index
  scf.for %k = %0 to %n step %4 {
    %a = amx.tile_load %A[%k, %0] : memref<?x16xi8> into !a
    %b = amx.tile_load %B[%k, %0] : memref<?x24xi8> into !b
    %c = amx.tile_load %C[%0, %0] : !C into !c
    %d = amx.tile_muli %a, %b, %c : !a, !b, !c
    amx.tile_store %C[%0, %0], %d : !C, !c
  }
  return
}

// The hardware refuses one register as both A and B.
// CHECK-LABEL:   @square
// CHECK-COUNT-2: amx.tile_load %arg0
func.func @square(%A: memref<4x16xi8>, %C: memref<4x4xi32>) {
  %0 = arith.constant 0 : index
  %a = amx.tile_load %A[%0, %0] : memref<4x16xi8> into !amx.tile<4x16xi8>
  %b = amx.tile_load %A[%0, %0] : memref<4x16xi8> into !amx.tile<4x16xi8>
  %c = amx.tile_zero : !amx.tile<4x4xi32>
  %r = amx.tile_muli %a, %b, %c : !amx.tile<4x16xi8>, !amx.tile<4x16xi8>, !amx.tile<4x4xi32>
  amx.tile_store %C[%0, %0], %r : memref<4x4xi32>, !amx.tile<4x4xi32>
  return
}

// Buffers of different element types can be views of the same bytes.
// CHECK-LABEL: @arguments_may_overlap
// CHECK:       scf.for
// CHECK:       amx.tile_load %arg2
// CHECK:       amx.tile_store %arg2
// CHECK-NEXT:  }
func.func @arguments_may_overlap(%A: memref<15x16xi8>, %B: memref<4x24xi8>, %C: memref<3x6xi32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c15 = arith.constant 15 : index
  scf.for %k = %c0 to %c15 step %c3 {
    %a = amx.tile_load %A[%k, %c0] : memref<15x16xi8> into !amx.tile<3x16xi8>
    %b = amx.tile_load %B[%c0, %c0] : memref<4x24xi8> into !amx.tile<4x24xi8>
    %c = amx.tile_load %C[%c0, %c0] : memref<3x6xi32> into !amx.tile<3x6xi32>
    %d = amx.tile_muli %a, %b, %c : !amx.tile<3x16xi8>, !amx.tile<4x24xi8>, !amx.tile<3x6xi32>
    amx.tile_store %C[%c0, %c0], %d : memref<3x6xi32>, !amx.tile<3x6xi32>
  }
  return
}
