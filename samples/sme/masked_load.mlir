// Loads 3x2 elements of a tile. Zero padding is free; any other goes through vector registers.
// RUN: tilescope-opt %s --sme
memref.global "private" constant @data : memref<3x2xf32> = dense<[[1., 2.], [3., 4.], [5., 6.]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %data = memref.get_global @data : memref<3x2xf32>
  %mask = vector.create_mask %c3, %c2 : vector<[4]x[4]xi1>

  %zero = arith.constant 0.0 : f32
  %zero_padded = arm_sme.tile_load %data[%c0, %c0], %zero, %mask
      : memref<3x2xf32>, vector<[4]x[4]xf32>
  vector.print str "padded with 0\n"
  vector.print %zero_padded : vector<[4]x[4]xf32>

  %other = arith.constant -1.0 : f32
  %other_padded = arm_sme.tile_load %data[%c0, %c0], %other, %mask
      : memref<3x2xf32>, vector<[4]x[4]xf32>
  vector.print str "padded with -1\n"
  vector.print %other_padded : vector<[4]x[4]xf32>
  return
}
