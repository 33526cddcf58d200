// convert-vector-to-llvm fills the lanes that are off with the negative number nearest to 0, and not
// with -inf. So that is the maximum of any negative numbers.
func.func @largest(%v: vector<5xf32>, %mask: vector<5xi1>) -> f32 {
  %r = vector.mask %mask { vector.reduction <maximumf>, %v : vector<5xf32> into f32 } : vector<5xi1> -> f32
  return %r : f32
}
