// RUN: tilescope-opt %s --tile-xegpu-simulate --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=xegpu. --implicit-check-not=gpu.func

// CHECK-LABEL:   func.func private @m.copy(%arg0: !llvm.ptr)
// CHECK-COUNT-2: llvm.call @tilescope_xe_accessBlock
gpu.module @m {
  gpu.func @copy(%from: memref<8x16xf32>, %to: memref<8x16xf32>) kernel {
    %in = xegpu.create_nd_tdesc %from : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    %out = xegpu.create_nd_tdesc %to : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
    %v = xegpu.load_nd %in[0, 0] : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
    xegpu.store_nd %v, %out[0, 0] : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @sum(%x: i32, %to: memref<i32>) kernel {
    // expected-error @below {{cannot simulate gpu.all_reduce}}
    %sum = gpu.all_reduce add %x {} : (i32) -> i32
    memref.store %sum, %to[] : memref<i32>
    gpu.return
  }
}
