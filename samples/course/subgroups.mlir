// An 8x8 matrix that four subgroups copy, a block each.
#blocks = #xegpu.layout<sg_layout = [2, 2], sg_data = [4, 4]>
!matrix = memref<8x8xf32>
!view = !xegpu.tensor_desc<8x8xf32, #blocks>
gpu.module @kernels [#xevm.target<chip = "pvc">] {
  gpu.func @copy(%From: !matrix, %To: !matrix) kernel {
    %from = xegpu.create_nd_tdesc %From : !matrix -> !view
    %to = xegpu.create_nd_tdesc %To : !matrix -> !view
    %x = xegpu.load_nd %from[0, 0] {layout = #blocks} : !view -> vector<8x8xf32>
    xegpu.store_nd %x, %to[0, 0] {layout = #blocks} : vector<8x8xf32>, !view
    gpu.return
  }
}
