// Unpacks eight 5-bit fields from five bytes: ext(bitcast) becomes shuffles, masks and shifts.
// RUN: tilescope-opt %s --sme
func.func @unpack(%bytes: vector<5xi8>) -> vector<8xi16> {
  %fields = vector.bitcast %bytes : vector<5xi8> to vector<8xi5>
  %wide = arith.extui %fields : vector<8xi5> to vector<8xi16>
  return %wide : vector<8xi16>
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
