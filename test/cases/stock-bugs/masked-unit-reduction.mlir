// canonicalize turns a masked multi_reduction over a dimension of size 1 into arithmetic, and a
// lane that is off then does not keep its accumulator.
func.func @reduce(%v: vector<2x1xi32>, %acc: vector<2xi32>, %mask: vector<2x1xi1>) -> vector<2xi32> {
  %r = vector.mask %mask {
    vector.multi_reduction <add>, %v, %acc [1] : vector<2x1xi32> to vector<2xi32>
  } : vector<2x1xi1> -> vector<2xi32>
  return %r : vector<2xi32>
}
