// Each round makes a new tensor and hands it to the next. Leaked, they would come to 32 MB.
!t = tensor<200x200xi32>
func.func private @transposed(%t: !t) -> !t {
  %empty = tensor.empty() : !t
  %r = linalg.transpose ins(%t : !t) outs(%empty : !t) permutation = [1, 0]
  return %r : !t
}
func.func @f(%start: !t, %step: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rounds = arith.constant 201 : index
  %r = scf.for %i = %c0 to %rounds step %c1 iter_args(%t = %start) -> !t {
    %turned = func.call @transposed(%t) : (!t) -> !t
    %next = arith.addi %turned, %step : !t
    scf.yield %next : !t
  }
  return %r : !t
}
