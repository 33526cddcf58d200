// A kernel's print becomes a call of OpenCL's printf.
gpu.module @m {
  gpu.func @k(%from: memref<4xf32>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %from[%i] : memref<4xf32>
    gpu.printf "%f\n", %x : f32
    gpu.return
  }
}
