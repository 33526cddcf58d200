// RUN: tilescope-opt %s --tile-fold-constant-packs | FileCheck %s
// RUN: tilescope why %s -p tile-fold-constant-packs --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @constant
// CHECK-NEXT:  %[[PACKED:.*]] = arith.constant
// CHECK-SAME{LITERAL}: dense<[[[1, 2], [4, 5]], [[3, 9], [6, 9]]]>
// CHECK-NEXT:  return %[[PACKED]]
func.func @constant(%into: tensor<2x2x2xi32>) -> tensor<2x2x2xi32> {
  %plain = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %nine = arith.constant 9 : i32
  %r = linalg.pack %plain padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %into : tensor<2x3xi32> -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

// CHECK-LABEL: @unknown_padding
// CHECK:       linalg.pack
// WHY:         its padding is not a constant
func.func @unknown_padding(%pad: i32, %into: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %plain = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %r = linalg.pack %plain padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [2]
      into %into : tensor<3xi32> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
