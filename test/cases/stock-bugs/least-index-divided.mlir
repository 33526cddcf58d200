// convert-index-to-llvm negates the dividend, which leaves the least integer as it is. So the
// quotient of -2^63 and 2 is positive.
func.func @divide(%a: index, %b: index) -> index {
  %r = index.ceildivs %a, %b
  return %r : index
}
