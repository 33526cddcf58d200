// Ops, attributes, types and keywords. `x.*` covers whatever below `x` has no entry, and `x/word`
// is what a word means on an op of dialect x.
R"(
module builtin.module: The container of functions and globals, and the unit that a pipeline runs on.
builtin.unrealized_conversion_cast: A placeholder between an old type and its lowered form. It has
  to cancel against another before code can be made.
func.func: A function. Its arguments are the values that its first block starts with.
return func.return: Leaves the function with these values.
call func.call: Calls a function by name.
func.*: Functions and calls.

linalg.matmul: Adds the product of two matrices to a third: C[m, n] += A[m, k] * B[k, n].
linalg.batch_matmul: One matmul for each index of the first dimension.
linalg.batch_reduce_matmul: A batch of matmuls that all add into one result.
linalg.mmt4d: A matmul of blocked operands, in which the blocks of B are transposed.
linalg.contract: A sum of products whose indexing maps say which dimensions are summed over.
linalg.generic: A loop nest as one op. The indexing maps say which element of each operand an
  iteration touches, and the body computes on those.
linalg.pack: Copies a tensor into blocks, so that the elements of each block are contiguous. It can
  reorder the blocks, and pad the last ones.
linalg.unpack: Copies blocks back into a plain tensor, and drops the padding.
linalg.fill: Sets every element to one value.
linalg.copy: Copies one shaped value into another, and converts the elements if need be.
linalg.transpose: Reorders the dimensions of a tensor or a buffer.
linalg.broadcast: Repeats a value along new dimensions.
linalg.reduce: Combines the elements along some dimensions.
linalg.yield: Gives the body's result for one element.
linalg.index: The position of the current iteration along one loop.
linalg.*: A structured op: a whole loop nest on tensors or buffers, which can be tiled and fused.
ins: The operands that are only read.
outs: The operands that are written. On tensors they give the result's starting value.
indexing_maps: For each operand, the element that an iteration (d0, d1, ...) touches.
iterator_types: For each loop, whether its iterations are independent or are summed.
parallel: A loop whose iterations write different elements.
reduction: A loop whose iterations add into the same element.
inner_dims_pos: Which dimensions are cut into blocks, in the order that they have inside a block.
inner_tiles: The size of a block along each dimension in inner_dims_pos.
outer_dims_perm: The order in which the blocks themselves are stored.
padding_value: What fills the part of a block that lies beyond the data.
permutation: For each dimension of the result, the dimension of the input that it comes from.

tensor.empty: A tensor that has a shape and no contents yet. It becomes an allocation.
tensor.extract_slice: A part of a tensor, by offsets, sizes and strides.
tensor.insert_slice tensor.parallel_insert_slice: A tensor with one part replaced.
tensor.expand_shape memref.expand_shape: Splits dimensions without moving an element.
tensor.collapse_shape memref.collapse_shape: Merges dimensions without moving an element.
tensor.pad: Grows a tensor at its edges with a fill value.
tensor.dim memref.dim: The size of one dimension at run time.
tensor.*: An op on tensors, which are values: it makes a new one and changes nothing in place.
bufferization.*: An op on the border between tensors and the memory that will hold them.
memref.alloc: Takes a buffer from the heap.
memref.alloca: Takes a buffer from the stack, until the function returns.
memref.dealloc: Gives a buffer back.
memref.subview: A view of part of a buffer. Nothing is copied.
memref.load: Reads one element.
memref.store: Writes one element.
memref.copy: Copies one buffer into another of the same shape.
memref.reinterpret_cast: A view of a buffer with a given offset, sizes and strides.
memref.extract_strided_metadata: Takes a view apart into its buffer, offset, sizes and strides.
memref.*: An op on buffers in memory.
strided: How many elements apart the neighbours along each dimension lie in memory.
memref/offset: How many elements into its buffer the view starts.
alignment: The address is a multiple of this many bytes.

scf.for: A counted loop. Values in iter_args pass from one iteration to the next.
scf.forall scf.parallel: A loop whose iterations may run in any order, or at once.
scf.if: Runs one of two regions, and may give values.
scf.while: A loop that runs while its condition holds.
scf.yield: Hands values to the next iteration, or to the op around it.
scf.*: Structured control flow, whose bodies are regions.
iter_args: The values that the loop carries, and what they start as.
shared_outs: The tensors of which each iteration writes its own part.
cf.br llvm.br: Jumps to a block, and passes its arguments.
cf.cond_br llvm.cond_br: Jumps to one of two blocks.
cf.*: Control flow by blocks and branches.
affine.apply: Computes an index by an affine map.
affine.min: The least of a map's results. Tiling uses it for a last tile that is cut short.
affine.*: An op whose indices and bounds are affine in the loops around it.
affine_map: A function from loop indices (d0, ...) and symbols [s0, ...] to indices.

arith.constant llvm.mlir.constant: A value that is known at compile time.
arith.extf: Widens a float, which loses nothing.
arith.truncf: Rounds a float to a narrower type.
arith.extsi: Widens an integer that is read as signed.
arith.extui: Widens an integer that is read as unsigned.
arith.select: Chooses one of two values, element by element.
arith.*: Arithmetic on scalars, or on each element of a vector or tensor.
math.*: A mathematical function, on a scalar or on each element.
index.*: Arithmetic on sizes and indices, whose width is the target's.
ub.poison llvm.mlir.poison: A value that must not matter, such as a vector about to be filled.

vector.contract: A small matmul in registers. Its shape and indexing maps decide whether a dot
  product, AMX or SME instruction can take its place.
vector.outerproduct: Adds the product of each element of one vector with each of another to a matrix.
vector.fma: Multiplies and adds with one rounding, lane by lane.
vector.transfer_read: Reads a vector from a tensor or buffer. Lanes out of bounds get the padding.
vector.transfer_write: Writes a vector to a tensor or buffer. Lanes out of bounds are left out.
vector.load: Reads a contiguous vector from a buffer.
vector.store: Writes a contiguous vector to a buffer.
vector.maskedload vector.maskedstore: Moves only the lanes whose mask bit is set.
vector.broadcast: Repeats a scalar or a vector to fill a larger one.
vector.shuffle llvm.shufflevector: Picks lanes from two vectors by a list of positions.
vector.interleave: Alternates the lanes of two vectors.
vector.shape_cast: The same elements in the same order, under another shape.
vector.bitcast: The same bits, as elements of another width.
vector.transpose: Reorders a vector's dimensions, which moves elements between lanes.
vector.extract vector.extract_strided_slice: Takes a part out of a vector.
vector.insert vector.insert_strided_slice: A vector with one part replaced.
vector.multi_reduction vector.reduction: Combines a vector's elements along some dimensions.
vector.create_mask vector.constant_mask: A mask that is true up to a bound in each dimension.
vector.mask: Runs the op inside on the lanes that the mask selects.
vector.vscale: How many times 128 bits a scalable vector has on this machine.
vector.print: Prints a value when the program runs.
vector.*: An op on vectors, which live in registers.
in_bounds: For each dimension, whether the transfer is known to stay inside, and so needs no mask.
permutation_map: Which dimension of the source each dimension of the vector runs along.
#vector.kind: How values are combined: add, mul, min, max and so on.

gpu.module: Code for the device, which is compiled apart from the host's.
gpu.func: A function for the device. Every thread of a launch runs a kernel's body.
gpu.launch_func: Starts a kernel on a grid of workgroups.
gpu.barrier: Waits for every thread of the workgroup, so that what they stored can be read.
gpu.subgroup_id: This subgroup's number within its workgroup.
gpu.lane_id: This lane's number within its subgroup.
gpu.block_id: This workgroup's place in the grid.
gpu.shuffle: Reads a value from another lane of the subgroup.
gpu.warp_execute_on_lane_0: Code that is still written for a whole subgroup. Distribution moves ops
  out of it one by one.
gpu.*: An op of the GPU programming model, for any vendor.

llvm.getelementptr: Computes an address from a pointer and indices. It reads no memory.
llvm.insertvalue llvm.extractvalue: Sets or reads a field of a struct or an array, such as a
  memref's descriptor or one row of a vector.
llvm.call_intrinsic: Calls an LLVM intrinsic by name. Most stand for one machine instruction.
llvm.intr.*: An LLVM intrinsic.
llvm.*: One instruction of LLVM IR.
!llvm.ptr: An address.
!llvm.struct: A record. A lowered memref is one: two pointers, an offset, sizes and strides.
omp.*: An OpenMP construct, which shares work among threads.
tosa.*: An operator of a machine-learning model, on whole tensors.
transform.named_sequence: A script of transformations. The interpreter starts at @__transform_main.
transform.structured.match: Finds ops of the payload, and gives a handle to them.
transform.*: A step of a transform script. It acts on the ops that its handles point at.
!transform.*: A handle: a list of payload ops or values that the script has in hand.

tensor: An array as a value. It has no address, and is never changed in place.
memref: A buffer in memory, with its sizes and strides.
vector: Elements in registers. A size in [brackets] is multiplied by the machine's vscale.
index: An integer as wide as an address, for sizes and positions.
bf16: A 16-bit float with the range of f32 and 8 bits of precision.
f16: An IEEE 16-bit float, with 11 bits of precision. Its largest value is 65504.
f32: An IEEE 32-bit float, with 24 bits of precision.
i8: An 8-bit integer. The op that uses it says whether it is signed.
i1: One bit: a condition, or a lane of a mask.
dense: The elements of a constant. A single one fills the whole shape.
dense_resource: A constant whose bytes are kept at the end of the file.
loc: Where in the source this op came from.
)"
