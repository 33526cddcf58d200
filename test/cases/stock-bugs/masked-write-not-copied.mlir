// one-shot-bufferize takes a transfer_write of a whole tensor to overwrite it, though it has a mask.
// The new buffer gets no copy, and the lanes that are off stay undefined.
func.func @write(%v: vector<3xi32>, %mask: vector<3xi1>) -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %old = arith.constant dense<[7, 8, 9]> : tensor<3xi32>
  %r = vector.transfer_write %v, %old[%c0], %mask : vector<3xi32>, tensor<3xi32>
  return %r : tensor<3xi32>
}
