// RUN: mlir-opt %s --transform-interpreter
func.func @f(%a: vector<1x1x2xbf16>, %b: vector<1x32x2xbf16>, %c: vector<1x32xf32>) -> vector<1x32xf32> {
  %r = vector.contract {indexing_maps = [affine_map<(m,n,k,v)->(m,k,v)>, affine_map<(m,n,k,v)->(k,n,v)>, affine_map<(m,n,k,v)->(m,n)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"], kind = #vector.kind<add>} %a, %b, %c : vector<1x1x2xbf16>, vector<1x32x2xbf16> into vector<1x32xf32>
  return %r : vector<1x32xf32>
}
module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%m: !transform.any_op) {
  %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
  transform.apply_patterns to %f { transform.apply_patterns.x86vector.vector_contract_to_packed_type_dot_product } : !transform.any_op
  transform.yield
}}
