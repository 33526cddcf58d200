// Matmuls on strided memrefs, in a program that allocates and frees for itself.
func.func @f(%a: memref<40x70xbf16>, %b: memref<70x1100xbf16>, %c: memref<40x1100xf32>) {
  %rows = memref.subview %a[1, 0] [13, 70] [3, 1] : memref<40x70xbf16> to memref<13x70xbf16, strided<[210, 1], offset: 70>>
  %out = memref.subview %c[2, 0] [13, 1100] [2, 1] : memref<40x1100xf32> to memref<13x1100xf32, strided<[2200, 1], offset: 2200>>
  %own = memref.alloc() : memref<13x1100xf32>
  memref.copy %out, %own : memref<13x1100xf32, strided<[2200, 1], offset: 2200>> to memref<13x1100xf32>
  linalg.matmul ins(%rows, %b : memref<13x70xbf16, strided<[210, 1], offset: 70>>, memref<70x1100xbf16>) outs(%own : memref<13x1100xf32>)
  linalg.matmul ins(%rows, %b : memref<13x70xbf16, strided<[210, 1], offset: 70>>, memref<70x1100xbf16>) outs(%out : memref<13x1100xf32, strided<[2200, 1], offset: 2200>>)
  linalg.add ins(%own, %out : memref<13x1100xf32>, memref<13x1100xf32, strided<[2200, 1], offset: 2200>>) outs(%out : memref<13x1100xf32, strided<[2200, 1], offset: 2200>>)
  memref.dealloc %own : memref<13x1100xf32>
  return
}
