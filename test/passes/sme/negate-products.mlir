// RUN: tilescope-opt %s --tile-sme-negate-products | FileCheck %s
// RUN: tilescope why %s -p tile-sme-negate-products --json | FileCheck %s --check-prefix=WHY

// CHECK-LABEL: @floats
// CHECK-NEXT:  %[[NEGATED:.*]] = arith.negf %arg0
// CHECK-NEXT:  arm_sme.outerproduct %[[NEGATED]], %arg1 acc(%arg2)
func.func @floats(%a: vector<[4]xf32>, %b: vector<[4]xf32>, %c: vector<[4]x[4]xf32>) -> vector<[4]x[4]xf32> {
  %r = arm_sme.outerproduct %a, %b kind<sub> acc(%c) : vector<[4]xf32>, vector<[4]xf32>
  return %r : vector<[4]x[4]xf32>
}

// CHECK-LABEL: @integers
// CHECK-NEXT:  arm_sme.outerproduct %arg0, %arg1 kind<sub>
// WHY:         a product of vector<[4]xi32> has no instruction of its own
func.func @integers(%a: vector<[4]xi32>, %b: vector<[4]xi32>, %c: vector<[4]x[4]xi32>) -> vector<[4]x[4]xi32> {
  %r = arm_sme.outerproduct %a, %b kind<sub> acc(%c) : vector<[4]xi32>, vector<[4]xi32>
  return %r : vector<[4]x[4]xi32>
}
