// Transfers of tiles that the stock lowering gets wrong or refuses. Each function is an entry.
#swap = affine_map<(d0, d1) -> (d1, d0)>

func.func @strided(%from: memref<70x140xf32>, %to: memref<70x210xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %pad = arith.constant 9.0 : f32
  %in = memref.subview %from[0, 1] [70, 70] [1, 2] : memref<70x140xf32> to memref<70x70xf32, strided<[140, 2], offset: 1>>
  %out = memref.subview %to[0, 0] [70, 70] [1, 3] : memref<70x210xf32> to memref<70x70xf32, strided<[210, 3]>>
  %mask = vector.create_mask %c3, %c7 : vector<[4]x[4]xi1>
  %v = vector.transfer_read %in[%c1, %c3], %pad, %mask {in_bounds = [true, true], permutation_map = #swap}
      : memref<70x70xf32, strided<[140, 2], offset: 1>>, vector<[4]x[4]xf32>
  vector.transfer_write %v, %out[%c3, %c1] {in_bounds = [true, true]} : vector<[4]x[4]xf32>, memref<70x70xf32, strided<[210, 3]>>
  return
}

func.func @strided_slices(%from: memref<4x140xi32>, %to: memref<4x140xi32>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %in = memref.subview %from[0, 0] [4, 70] [1, 2] : memref<4x140xi32> to memref<4x70xi32, strided<[140, 2]>>
  %out = memref.subview %to[0, 0] [4, 70] [1, 2] : memref<4x140xi32> to memref<4x70xi32, strided<[140, 2]>>
  %three = vector.create_mask %c3 : vector<[4]xi1>
  %all = arith.constant dense<true> : vector<[4]xi1>
  %zero = arm_sme.zero : vector<[4]x[4]xi32>
  %tile = arm_sme.load_tile_slice %in[%c1, %c3], %three, %zero, %c1 layout<vertical>
      : memref<4x70xi32, strided<[140, 2]>>, vector<[4]xi1>, vector<[4]x[4]xi32>
  arm_sme.store_tile_slice %tile, %c1, %all, %out[%c3, %c1] layout<vertical>
      : memref<4x70xi32, strided<[140, 2]>>, vector<[4]xi1>, vector<[4]x[4]xi32>
  return
}

func.func @out_of_bounds(%from: memref<11x7xf32>, %to: memref<13x19xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -3.0 : f32
  %v = vector.transfer_read %from[%c1, %c2], %pad : memref<11x7xf32>, vector<[8]x[8]xf32>
  vector.transfer_write %v, %to[%c2, %c1] {permutation_map = #swap} : vector<[8]x[8]xf32>, memref<13x19xf32>
  return
}

func.func @transposed_wide(%from: memref<3x21x5x9xi16>, %to: memref<17x23xi16>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 0 : i16
  %v = vector.transfer_read %from[%c2, %c0, %c2, %c0], %pad {permutation_map = affine_map<(a, b, c, d) -> (d, b)>}
      : memref<3x21x5x9xi16>, vector<[8]x[16]xi16>
  vector.transfer_write %v, %to[%c0, %c0] : vector<[8]x[16]xi16>, memref<17x23xi16>
  return
}

func.func @tall(%from: memref<41x7xf32>, %to: memref<9x43xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 1.0 : f32
  %v = vector.transfer_read %from[%c0, %c0], %pad : memref<41x7xf32>, vector<[16]x[4]xf32>
  %t = vector.transpose %v, [1, 0] : vector<[16]x[4]xf32> to vector<[4]x[16]xf32>
  vector.transfer_write %t, %to[%c0, %c0] : vector<[4]x[16]xf32>, memref<9x43xf32>
  return
}

func.func @column_past_the_end(%from: memref<3x5xf32>, %to: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 99.0 : f32
  %v = vector.transfer_read %from[%c0, %c2], %pad : memref<3x5xf32>, vector<[4]x1xf32>
  %w = vector.shape_cast %v : vector<[4]x1xf32> to vector<[4]xf32>
  vector.store %w, %to[%c0] : memref<64xf32>, vector<[4]xf32>
  return
}

func.func @two_columns(%from: memref<7x5xf32>, %to: memref<2x64xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 99.0 : f32
  %v = vector.transfer_read %from[%c0, %c2], %pad : memref<7x5xf32>, vector<[4]x2xf32>
  %t = vector.transpose %v, [1, 0] : vector<[4]x2xf32> to vector<2x[4]xf32>
  vector.transfer_write %t, %to[%c0, %c0] {in_bounds = [true, true]} : vector<2x[4]xf32>, memref<2x64xf32>
  return
}

func.func @two_rows_stored_as_columns(%from: memref<2x64xf32>, %to: memref<7x5xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 99.0 : f32
  %v = vector.transfer_read %from[%c0, %c0], %pad {in_bounds = [true, true]} : memref<2x64xf32>, vector<2x[4]xf32>
  %t = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  vector.transfer_write %t, %to[%c0, %c2] : vector<[4]x2xf32>, memref<7x5xf32>
  return
}

func.func @arithmetic(%a: memref<21x19xf32>, %b: memref<21x19xf32>, %to: memref<21x19xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %x = vector.transfer_read %a[%c0, %c0], %pad : memref<21x19xf32>, vector<[4]x[4]xf32>
  %y = vector.transfer_read %b[%c0, %c0], %pad : memref<21x19xf32>, vector<[4]x[4]xf32>
  %sum = arith.subf %x, %y : vector<[4]x[4]xf32>
  %top = arith.maximumf %sum, %x : vector<[4]x[4]xf32>
  vector.transfer_write %top, %to[%c0, %c0] : vector<[4]x[4]xf32>, memref<21x19xf32>
  return
}

func.func @masked_wide_store(%from: memref<9x21xf32>, %to: memref<140x140xf32>) {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c19 = arith.constant 19 : index
  %pad = arith.constant 4.0 : f32
  %v = vector.transfer_read %from[%c1, %c1], %pad : memref<9x21xf32>, vector<[4]x[8]xf32>
  %mask = vector.create_mask %c19, %c5 : vector<[8]x[4]xi1>
  vector.transfer_write %v, %to[%c5, %c1], %mask {in_bounds = [true, true], permutation_map = #swap}
      : vector<[4]x[8]xf32>, memref<140x140xf32>
  return
}

func.func @on_tensors(%from: tensor<9xf32>, %to: tensor<11xf32>) -> tensor<11xf32> {
  %c1 = arith.constant 1 : index
  %pad = arith.constant 7.0 : f32
  %v = vector.transfer_read %from[%c1], %pad : tensor<9xf32>, vector<[4]xf32>
  %r = vector.transfer_write %v, %to[%c1] : vector<[4]xf32>, tensor<11xf32>
  return %r : tensor<11xf32>
}

func.func @widen_in_a_loop(%from: memref<21x19xf16>, %to: memref<21x19xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant 0.0 : f16
  %x = vector.transfer_read %from[%c0, %c0], %pad : memref<21x19xf16>, vector<[8]x[8]xf16>
  %wide = arith.extf %x : vector<[8]x[8]xf16> to vector<[8]x[8]xf32>
  %ones = arith.constant dense<1.0> : vector<[8]x[8]xf32>
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %ones) -> vector<[8]x[8]xf32> {
    %twice = arith.addf %a, %wide : vector<[8]x[8]xf32>
    scf.yield %twice : vector<[8]x[8]xf32>
  }
  vector.transfer_write %sum, %to[%c0, %c0] : vector<[8]x[8]xf32>, memref<21x19xf32>
  return
}

func.func @shared_accumulator(%x: memref<64xf32>, %to: memref<3x19x17xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.load %x[%c0] : memref<64xf32>, vector<[4]xf32>
  %start = vector.transfer_read %to[%c0, %c0, %c0], %pad : memref<3x19x17xf32>, vector<[4]x[4]xf32>
  scf.for %i = %c0 to %c2 step %c1 {
    %r = vector.outerproduct %v, %v, %start : vector<[4]xf32>, vector<[4]xf32>
    vector.transfer_write %r, %to[%i, %c0, %c0] : vector<[4]x[4]xf32>, memref<3x19x17xf32>
  }
  %once = vector.outerproduct %v, %v, %start : vector<[4]xf32>, vector<[4]xf32>
  vector.transfer_write %once, %to[%c2, %c0, %c0] : vector<[4]x[4]xf32>, memref<3x19x17xf32>
  vector.transfer_write %start, %to[%c2, %c2, %c2] : vector<[4]x[4]xf32>, memref<3x19x17xf32>
  return
}
