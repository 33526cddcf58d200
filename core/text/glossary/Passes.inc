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
gpu-kernel-outlining: Moves the body of each launch into a kernel function of a GPU module. Host
  and device code can then be compiled apart.
gpu-async-region: Chains the host's GPU calls together with tokens. The runtime needs them to put
  the calls on a stream in order.
gpu-to-llvm: Turns the host's allocations, copies and launches into calls of the GPU runtime. The
  host side is then ordinary LLVM code.
gpu-module-to-binary: Compiles each GPU module and keeps the result as bytes in the IR. The host
  code hands those to the driver when it starts.
)"
