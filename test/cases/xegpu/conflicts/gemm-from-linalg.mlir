// Each transform op is a child step; the result is a workgroup-level GEMM.
gpu.module @m [#xevm.target<chip = "pvc">] {
  gpu.func @gemm(%A: memref<64x64xf16>, %B: memref<64x64xf16>, %C: memref<64x64xf32>) kernel {
    linalg.matmul ins(%A, %B : memref<64x64xf16>, memref<64x64xf16>) outs(%C : memref<64x64xf32>)
    gpu.return
  }
}
module @schedule attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t, %k = transform.structured.tile_using_for %mm tile_sizes [0, 0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %f0 = transform.structured.match ops{["gpu.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %f1 = transform.structured.vectorize_children_and_apply_patterns %f0 {fold_type_extensions_into_contract} : (!transform.any_op) -> !transform.any_op
    %f2 = transform.apply_registered_pass "fold-memref-alias-ops" to %f1 : (!transform.any_op) -> !transform.any_op
    %f = transform.apply_registered_pass "convert-vector-to-xegpu" to %f2 : (!transform.any_op) -> !transform.any_op
    transform.apply_cse to %f : !transform.any_op
    %d = transform.structured.match ops{["xegpu.dpas"]} in %f : (!transform.any_op) -> !transform.any_op
    %a = transform.get_operand %d[0] : (!transform.any_op) -> !transform.any_value
    %b = transform.get_operand %d[1] : (!transform.any_op) -> !transform.any_value
    %c = transform.get_operand %d[2] : (!transform.any_op) -> !transform.any_value
    %da = transform.xegpu.get_desc_op %a : (!transform.any_value) -> !transform.any_op
    %db = transform.xegpu.get_desc_op %b : (!transform.any_value) -> !transform.any_op
    %dc = transform.xegpu.get_desc_op %c : (!transform.any_value) -> !transform.any_op
    %na = transform.xegpu.set_desc_layout %da sg_layout = [2, 2] sg_data = [32, 32] inst_data = [8, 16] : (!transform.any_op) -> !transform.any_op
    %nb = transform.xegpu.set_desc_layout %db sg_layout = [2, 2] sg_data = [32, 32] inst_data = [16, 16] : (!transform.any_op) -> !transform.any_op
    %nc = transform.xegpu.set_desc_layout %dc sg_layout = [2, 2] sg_data = [32, 32] inst_data = [8, 16] : (!transform.any_op) -> !transform.any_op
    transform.xegpu.set_op_layout_attr %d index = 0 sg_layout = [2, 2] sg_data = [32, 32] inst_data = [8, 16] : !transform.any_op
    transform.xegpu.set_op_layout_attr %d index = 1 sg_layout = [2, 2] sg_data = [32, 32] inst_data = [16, 16] : !transform.any_op
    transform.xegpu.set_op_layout_attr %d index = 2 sg_layout = [2, 2] sg_data = [32, 32] inst_data = [8, 16] : !transform.any_op
    transform.xegpu.set_op_layout_attr %d result sg_layout = [2, 2] sg_data = [32, 32] inst_data = [8, 16] : !transform.any_op
    transform.yield
  }
}
