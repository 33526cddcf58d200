// A bf16 matmul on AMX: four accumulator tiles stay in registers across the K loop.
// RUN: tilescope-opt %s --amx
func.func @matmul(%a: tensor<256x256xbf16>, %b: tensor<256x256xbf16>, %c: tensor<256x256xf32>)
    -> tensor<256x256xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<256x256xbf16>, tensor<256x256xbf16>)
                     outs(%c : tensor<256x256xf32>) -> tensor<256x256xf32>
  return %r : tensor<256x256xf32>
}
