// An 8x8 sum on four subgroups, whose operands number them in different orders: a conflict.
// RUN: mlir-opt %s --xegpu-wg-to-sg-distribute
#rows = #xegpu.layout<sg_layout = [2, 2], sg_data = [4, 4], order = [1, 0]>
#columns = #xegpu.layout<sg_layout = [2, 2], sg_data = [4, 4], order = [0, 1]>
!matrix = memref<8x8xf32>
!x = !xegpu.tensor_desc<8x8xf32, #rows>
!y = !xegpu.tensor_desc<8x8xf32, #columns>
gpu.module @kernels [#xevm.target<chip = "pvc">] {
  gpu.func @add(%X: !matrix, %Y: !matrix, %Sum: !matrix) kernel {
    %fromX = xegpu.create_nd_tdesc %X : !matrix -> !x
    %fromY = xegpu.create_nd_tdesc %Y : !matrix -> !y
    %toSum = xegpu.create_nd_tdesc %Sum : !matrix -> !x
    %x = xegpu.load_nd %fromX[0, 0] {layout = #rows} : !x -> vector<8x8xf32>
    %y = xegpu.load_nd %fromY[0, 0] {layout = #columns} : !y -> vector<8x8xf32>
    %sum = arith.addf %x, %y {layout_result_0 = #rows} : vector<8x8xf32>
    xegpu.store_nd %sum, %toSum[0, 0] {layout = #rows} : vector<8x8xf32>, !x
    gpu.return
  }
}
