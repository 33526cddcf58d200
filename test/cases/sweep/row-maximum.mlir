// A maximum that is padded with zeros: right while the tile divides the rows, or any value is positive.
!t = !transform.any_op
module attributes {transform.with_named_sequence} {
  func.func @f(%a: tensor<60x256xf32>, %most: tensor<256xf32>) -> tensor<256xf32> {
    %r = linalg.reduce ins(%a : tensor<60x256xf32>) outs(%most : tensor<256xf32>) dimensions = [0]
      (%x: f32, %o: f32) {
        %m = arith.maximumf %x, %o : f32
        linalg.yield %m : f32
      }
    return %r : tensor<256xf32>
  }
  transform.named_sequence @__transform_main(%root: !t {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!t) -> !t
    %tile, %loops:2 = transform.structured.tile_using_for %op tile_sizes [1, 1] : (!t) -> (!t, !t, !t)
    %padded, %pad, %copy = transform.structured.pad %tile {padding_values = [0.0 : f32, 0.0 : f32],
        padding_dimensions = [0, 1], nofold_flags = [1, 0], copy_back_op = "none"} : (!t) -> (!t, !t, !t)
    transform.yield
  }
}
