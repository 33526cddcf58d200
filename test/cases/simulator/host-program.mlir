// A host program that scales a matrix on the device, in two workgroups of two subgroups.
!matrix = memref<32x16xf32>
!tile = !xegpu.tensor_desc<8x16xf32>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @scale(%data: !matrix, %factor: f32) kernel {
      %c0 = arith.constant 0 : index
      %workgroup = gpu.block_id x
      %subgroup = gpu.subgroup_id : index
      %row = affine.apply affine_map<(w, s) -> (w * 16 + s * 8)>(%workgroup, %subgroup)
      %t = xegpu.create_nd_tdesc %data : !matrix -> !tile
      %v = xegpu.load_nd %t[%row, %c0] : !tile -> vector<8x16xf32>
      %factors = vector.broadcast %factor : f32 to vector<8x16xf32>
      %scaled = arith.mulf %v, %factors : vector<8x16xf32>
      xegpu.store_nd %scaled, %t[%row, %c0] : vector<8x16xf32>, !tile
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c12 = arith.constant 12 : index
    %c16 = arith.constant 16 : index
    %c31 = arith.constant 31 : index
    %c32 = arith.constant 32 : index
    %three = arith.constant 3.0 : f32
    %host = memref.alloc() : !matrix
    scf.for %i = %c0 to %c32 step %c1 {
      scf.for %j = %c0 to %c16 step %c1 {
        %offset = affine.apply affine_map<(i, j) -> (i * 16 + j)>(%i, %j)
        %integer = arith.index_cast %offset : index to i32
        %value = arith.sitofp %integer : i32 to f32
        memref.store %value, %host[%i, %j] : !matrix
      }
    }
    %device = gpu.alloc () : !matrix
    gpu.memcpy %device, %host : !matrix, !matrix
    gpu.launch_func @kernels::@scale blocks in (%c2, %c1, %c1) threads in (%c32, %c1, %c1)
        args(%device : !matrix, %three : f32)
    gpu.memcpy %host, %device : !matrix, !matrix
    gpu.dealloc %device : !matrix
    %first = vector.load %host[%c0, %c0] : !matrix, vector<4xf32>
    %last = vector.load %host[%c31, %c12] : !matrix, vector<4xf32>
    vector.print %first : vector<4xf32>
    vector.print %last : vector<4xf32>
    memref.dealloc %host : !matrix
    return
  }
}
