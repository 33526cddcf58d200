// For each stock pass: what it does, and why a pipeline has it.
R"(
canonicalize: Folds constants, removes dead ops and applies each op's own simplifications until
  nothing changes. Later passes then meet fewer and more regular forms.
cse: Replaces an op with an earlier one that computes the same value. Tiling and lowering repeat
  index arithmetic, and this keeps one copy.
loop-invariant-code-motion: Moves ops that give the same result in every iteration out of their
  loop. They then run once.
symbol-dce: Deletes private functions and globals that nothing refers to. They would only cost
  compile time.
inline: Replaces calls with the body of the function called. Passes can then work across what was a
  call.
transform-interpreter: Runs the transform script in the file on the rest of the IR. The script says
  what to tile, fuse and vectorize, in place of a fixed pass.
one-shot-bufferize: Turns tensors, which are values, into memrefs, which are memory. It reuses a
  buffer wherever no later op needs the old contents, and copies only where one does.
linalg-block-pack-matmul: Stores the operands of each matmul as contiguous blocks. A block then
  stays in cache, and is read without jumping between rows.
linalg-generalize-named-ops: Spells named linalg ops as linalg.generic. Later passes then need to
  know only one form.
linalg-fuse-elementwise-ops: Merges chains of elementwise linalg ops into one. The tensors between
  them are then never stored.
convert-linalg-to-loops: Turns the linalg ops that are left into loops of scalar loads and stores.
  Whatever was not vectorized still has to run.
scf-forall-to-for: Turns loops whose iterations are independent into ordinary sequential loops. The
  kernel then runs on one thread.
scf-forall-to-parallel: Turns scf.forall into scf.parallel. That is the form which the OpenMP
  lowering takes.
convert-scf-to-openmp: Turns parallel loops into OpenMP regions. Their iterations are then shared
  out among threads.
convert-openmp-to-llvm: Gives the values in OpenMP regions LLVM types. The regions can then be
  translated to calls of the OpenMP runtime.
convert-vector-to-scf: Breaks reads and writes of vectors with several dimensions into ones of a
  single row. LLVM loads and stores only one dimension at a time.
expand-strided-metadata: Spells out the offsets, sizes and strides of subviews and reshapes as index
  arithmetic. The lowering to LLVM then has only plain views to deal with.
lower-affine: Turns affine maps and loops into arith and scf ops. LLVM knows nothing of affine
  expressions.
convert-scf-to-cf: Turns loops and conditionals into blocks and branches. That is the only control
  flow that LLVM has.
convert-vector-to-llvm: Turns vector ops, and those of the target dialects that are enabled, into
  LLVM instructions and intrinsics. A vector of several dimensions becomes an array of flat ones.
convert-to-llvm: Turns the remaining arith, memref, func and cf ops into the LLVM dialect. Each op
  then stands for one piece of LLVM IR.
arith-expand: Rewrites arithmetic that LLVM has no instruction for, such as a division that rounds
  up, as simpler ops. The lowering to LLVM can then take all of it.
arith-emulate-unsupported-floats: Computes in a wider float type where the target has no arithmetic
  for a narrow one. Each result is rounded back to the narrow type.
math-extend-to-supported-types: Computes functions such as exp in a wider float type, and rounds the
  result back. The target has them only for its own types.
convert-arith-to-llvm: Turns arithmetic into the LLVM dialect. Most ops map to one instruction.
convert-func-to-llvm: Turns functions and calls into the LLVM dialect. A memref argument is spread
  into its pointers, offset, sizes and strides.
convert-cf-to-llvm: Turns branches into the LLVM dialect. Block arguments later become phi nodes.
finalize-memref-to-llvm: Turns memrefs into pointers with sizes and strides. Loads and stores become
  address arithmetic.
reconcile-unrealized-casts: Removes the pairs of casts that conversions left where old and new types
  met. A cast that stays points at an op that nothing lowered.
convert-vector-to-amx: Turns contractions that fit a tile and have VNNI operands into AMX tile
  loads, multiplies and stores. One such multiply does the work of hundreds of vector instructions.
arm-sme-vector-legalization: Splits scalable vectors that are larger than an SME tile into pieces of
  one tile. Each piece can then live in ZA.
convert-arith-to-arm-sme: Turns constants of a tile's shape into ops that zero or fill a tile. An
  accumulator then starts in ZA and not in memory.
convert-vector-to-arm-sme: Turns outer products, reads and writes of tile-sized vectors into SME
  ops. From here on those values live in the ZA array.
arm-sme-outer-product-fusion: Merges two or four outer products of widened inputs into one widening
  instruction. It reads the narrow values directly, and so does more work at once.
convert-arm-sme-to-scf: Turns loads and stores of a whole tile into loops over its slices. The
  hardware moves one row or column at a time.
enable-arm-streaming: Marks functions to enter streaming mode and switch ZA on. SME instructions
  trap outside that mode.
convert-arm-sme-to-llvm: Turns SME ops into LLVM intrinsics that name their ZA tile by number. A
  value for which no tile was free is swapped through memory.
arm-sve-legalize-vector-storage: Widens predicates that are kept in memory to a whole predicate
  register. SVE can load and store them only at that size.
xegpu-propagate-layout: Carries layouts backwards from loads, stores and dpas to the values that
  feed them. Distribution needs to know the owner of every element.
xegpu-wg-to-sg-distribute: Rewrites code for a whole workgroup into the code of one subgroup, which
  finds its share from its id. The layouts' sg_layout and sg_data say how the work is split.
xegpu-blocking: Cuts a subgroup's ops into pieces of the size in inst_data. Each piece is one
  hardware instruction.
xegpu-optimize-block-loads: Rewrites block loads that feed a transpose to move 32-bit units. The
  hardware transposes only elements of that width.
xegpu-subgroup-distribute: Rewrites a subgroup's code into the code of one lane. The layouts'
  lane_layout and lane_data say which elements each lane holds.
xegpu-vector-linearize: Flattens each lane's vectors to one dimension. That is how its registers
  hold them.
convert-math-to-xevm: Turns math ops that allow approximation into the GPU's native functions. They
  are faster than the exact ones.
convert-xegpu-to-xevm: Turns descriptors, block loads and dpas into XeVM ops on addresses. Each
  stands for one built-in function of the GPU.
convert-xevm-to-llvm: Turns XeVM ops into calls of the GPU's built-in functions. Its driver compiles
  those to instructions.
convert-gpu-to-llvm-spv: Turns kernels into LLVM functions, and ids, barriers and shuffles into
  built-in calls. That is the form from which SPIR-V is made.
gpu-kernel-outlining: Moves the body of each launch into a kernel function of a GPU module. Host
  and device code can then be compiled apart.
gpu-async-region: Chains the host's GPU calls together with tokens. The runtime needs them to put
  the calls on a stream in order.
gpu-to-llvm: Turns the host's allocations, copies and launches into calls of the GPU runtime. The
  host side is then ordinary LLVM code.
xevm-attach-target: Records on each GPU module which chip it is for. Making the binary needs that.
gpu-module-to-binary: Compiles each GPU module and keeps the result as bytes in the IR. The host
  code hands those to the driver when it starts.
)"
