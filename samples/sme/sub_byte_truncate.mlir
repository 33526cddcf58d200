// Packs sixteen values into 3 bits each: bitcast(trunci) becomes shuffles, masks and shifts.
// RUN: tilescope-opt %s --sme
func.func @pack(%values: vector<16xi16>) -> vector<6xi8> {
  %fields = arith.trunci %values : vector<16xi16> to vector<16xi3>
  %bytes = vector.bitcast %fields : vector<16xi3> to vector<6xi8>
  return %bytes : vector<6xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %function {
      transform.apply_patterns.vector.rewrite_narrow_types
    } : !transform.any_op
    transform.yield
  }
}
