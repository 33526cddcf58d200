// A signed int8 matmul: neighbours along K share a word, for vpdpbusd or, without VNNI, vpmaddwd.
func.func @matmul(%a: tensor<48x128xi8>, %b: tensor<128x128xi8>, %c: tensor<48x128xi32>)
    -> tensor<48x128xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<48x128xi8>, tensor<128x128xi8>)
                     outs(%c : tensor<48x128xi32>) -> tensor<48x128xi32>
  return %r : tensor<48x128xi32>
}
