// RUN: tilescope-opt %s --tile-block-pack='block-factors=2,2,8' | FileCheck %s
// RUN: tilescope-opt %s --tile-block-pack='block-factors=32,16,8 mnk-order=1,2,0 allow-padding=false' | FileCheck %s --check-prefix=EXACT
// RUN: tilescope-opt %s --tile-block-pack='block-factors=8,[4],8' | FileCheck %s --check-prefix=SCALABLE
// RUN: tilescope why %s -p 'tile-block-pack{block-factors=32,16,8 allow-padding=false}' | FileCheck %s --check-prefix=WHY
// RUN: tilescope why %s -p 'tile-block-pack{block-factors=2,2,8}' | FileCheck %s --check-prefix=NEUTRAL
// RUN: not tilescope-opt %s --tile-block-pack='block-factors=0,32,32' 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: not tilescope-opt %s --tile-block-pack='mnk-order=0,0,1' 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: not tilescope-opt %s --tile-block-pack='mnk-order=0,1' 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: not tilescope-opt %s --tile-block-pack='block-factors=8,[4],8 allow-padding=false' 2>&1 | FileCheck %s --check-prefix=NOPAD

// ZERO: block-factors holds '0'
// ORDER: mnk-order is {{.*}}; it must hold 0, 1 and 2 once each
// NOPAD: scalable '[4]', which needs allow-padding

// EXACT-LABEL: @divisible
// EXACT-NOT: padding_value
// EXACT: linalg.unpack
// SCALABLE-LABEL: @divisible
// SCALABLE: vector.vscale
// SCALABLE: tensor<8x16xf32> -> tensor<?x1x?x8xf32>
func.func @divisible(%a: tensor<32x8xf32>, %b: tensor<8x16xf32>, %c: tensor<32x16xf32>) -> tensor<32x16xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<32x8xf32>, tensor<8x16xf32>) outs(%c : tensor<32x16xf32>) -> tensor<32x16xf32>
  return %r : tensor<32x16xf32>
}

// EXACT-LABEL: @indivisible
// EXACT-NEXT: linalg.matmul
// WHY-DAG: M is 8, which blocks of 32 do not divide, and allow-padding is false
func.func @indivisible(%a: tensor<8x16xf32>, %b: tensor<16x32xf32>, %c: tensor<8x32xf32>) -> tensor<8x32xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<8x16xf32>, tensor<16x32xf32>) outs(%c : tensor<8x32xf32>) -> tensor<8x32xf32>
  return %r : tensor<8x32xf32>
}

// CHECK-LABEL: @dynamic
// CHECK: tensor<?x?xf32> -> tensor<?x?x2x8xf32>
// EXACT-LABEL: @dynamic
// EXACT-NEXT: linalg.matmul
// WHY-DAG: M is dynamic, so it may need padding, and allow-padding is false
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: @broadcast
// CHECK-NEXT: linalg.matmul
// WHY-DAG: loop d0 indexes neither input
func.func @broadcast(%a: tensor<64xf32>, %b: tensor<64x64xf32>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<64xf32>, tensor<64x64xf32>) outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}

// exp(0) is 1, so padding K would add to every sum.
// CHECK-LABEL: @exponentials
// CHECK-NOT: linalg.pack
// NEUTRAL: K is 3, which blocks of 8 do not divide, and zeros along K would be accumulated
func.func @exponentials(%a: tensor<4x3xf32>, %b: tensor<3x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<4x3xf32>, tensor<3x4xf32>) outs(%c : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %ex = math.exp %x : f32
    %ey = math.exp %y : f32
    %product = arith.mulf %ex, %ey : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}
