// RUN: tilescope-opt %s --tile-xegpu-lower-byte-dpas | FileCheck %s

// CHECK-LABEL: @bytes
// CHECK:       %[[ZERO:.*]] = arith.constant dense<0> : vector<4xi32>
// CHECK:       xevm.mma %arg0, %arg1, %[[ZERO]] {shape = <m = 4, n = 16, k = 32>, types = <d = s32, a = u8, b = u8, c = s32>}
func.func @bytes(%a: vector<8xui8>, %b: vector<32xui8>) -> vector<4xi32> {
  %d = xegpu.dpas %a, %b : vector<8xui8>, vector<32xui8> -> vector<4xi32>
  return %d : vector<4xi32>
}

// CHECK-LABEL: @whole_tile
// CHECK:       xegpu.dpas
func.func @whole_tile(%a: vector<8x32xi8>, %b: vector<32x16xi8>) -> vector<8x16xi32> {
  %d = xegpu.dpas %a, %b : vector<8x32xi8>, vector<32x16xi8> -> vector<8x16xi32>
  return %d : vector<8x16xi32>
}
