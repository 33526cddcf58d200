"""Prints what Triton 3.6 says of seeded layouts, a line of JSON for each. It needs no GPU.

    python oracle.py COUNT

A line has a `type` and its `bases`, as row-major numbers of elements; or `registers`, `memory` and
the bank `conflicts` between them. answers.jsonl is its output for a COUNT of 160.
"""
import json
import math
import random
import re
import sys
import tempfile

from triton._C.libtriton import gluon_ir, ir
from triton.experimental.gluon import language as gl

context = ir.context()
ir.load_dialects(context)
builder = gluon_ir.GluonOpBuilder(context)
block = builder.new_block()
builder.set_insertion_point_to_start(block)
ELEMENTS = {8: builder.get_int8_ty(), 16: builder.get_half_ty(), 32: builder.get_float_ty(), 64: builder.get_double_ty()}
dice = random.Random(22)
pick = dice.choice


def spread(count, rank):
    sizes = [1] * rank
    for _ in range(int(math.log2(count))):
        sizes[dice.randrange(rank)] *= 2
    return sizes


def order(rank):
    return dice.sample(range(rank), rank)


def steps(sizes):
    """A basis for each bit of each dimension."""
    return [[1 << bit if d == along else 0 for d in range(len(sizes))]
            for along, size in enumerate(sizes) for bit in range(int(math.log2(size)))]


def cluster(rank):
    if dice.random() < 0.8:
        return []
    bases = steps(spread(pick([2, 4]), rank))
    if dice.random() < 0.3:
        bases.insert(dice.randrange(len(bases) + 1), [0] * rank)
    return bases


def warps(rank):
    return spread(pick([1, 2, 4, 8]), rank)


def blocked(rank):
    return gl.BlockedLayout(spread(pick([1, 2, 4, 8, 16]), rank), spread(pick([32, 32, 64]), rank), warps(rank), order(rank), cluster(rank))


def mma(rank):
    if rank == 2 and pick([0, 1]):
        return gl.NVMMADistributedLayout([3, 0], pick([[4, 1], [4, 2], [8, 1]]), [16, pick([8, 16, 64, 128]), 16], cluster(2))
    return gl.NVMMADistributedLayout([2, 0], warps(rank), [1] * (rank - 2) + [16, 8], cluster(rank))


def tiles(rank):
    return [1] * (rank - 2) + [pick([1, 1, 2]), pick([1, 1, 2])]


def mfma(rank):
    shape = pick([[32, 32, 8], [16, 16, 16], [32, 32, 16], [16, 16, 4], [4, 64, 64], [64, 4, 64]])
    transposed = shape[0] == 64 or (shape[0] != 4 and pick([False, True]))
    return gl.amd.AMDMFMALayout(pick([2, 3, 4]), shape, transposed, warps(rank), 64 if shape[2] == 4 else 32, tiles(rank), cluster(rank))


def wmma(rank):
    version = pick([1, 2, 3])
    k = {1: 16, 2: pick([16, 32]), 3: pick([32, 64])}[version]
    return gl.amd.AMDWMMALayout(version, pick([False, True]), warps(rank), [16, 16, k], tiles(rank), cluster(rank))


def operand(rank):
    parent = pick([blocked, mma, mma, mfma, mfma, wmma])(rank)
    index, width = pick([0, 1]), pick([1, 2, 4, 8])
    if isinstance(parent, gl.BlockedLayout):
        width = 0
    elif isinstance(parent, gl.amd.AMDWMMALayout):
        width = {1: 16, 2: pick([4, 8]), 3: pick([8, 16])}[parent.version]
    elif parent.version == [3, 0]:
        index = 0
    return gl.DotOperandLayout(index, parent, width)


def linear(rank):
    shape = spread(pick([64, 256, 1024]), rank)
    bases = steps(shape) + [[0] * rank] * pick([1, 2])
    dice.shuffle(bases)
    return gl.DistributedLinearLayout(bases[7:], bases[:5], bases[5:7], [], shape)


def distributed(rank):
    kinds = [blocked, blocked, linear] + ([mma, mfma, wmma, operand, operand] if rank in (2, 3) else [])
    if rank < 4 and dice.random() < 0.2:
        return gl.SliceLayout(dice.randrange(rank + 1), distributed(rank + 1))
    return pick(kinds)(rank)


def swizzled(rank):
    return gl.SwizzledSharedLayout(pick([1, 2, 4, 8, 16]), pick([1, 2, 4]), pick([1, 2, 4, 8, 16]), order(rank))


def nvmma(rank, bits):
    halved = bits == 8 and dice.random() < 0.3
    return gl.NVMMASharedLayout(128 if halved else pick([0, 32, 64, 128]), bits, rank, pick([False, True]), halved)


def roomy(layout, bits, rank):
    """A shape with at least the rows and columns of one swizzle."""
    shape = [pick([8, 16, 64, 512] if rank < 3 else [8, 16]) for _ in range(rank)]
    if isinstance(layout, gl.NVMMASharedLayout):
        fast = 0 if layout.transposed else -1
        shape[fast] = max(shape[fast], layout.swizzle_byte_width * 8 // bits)
    return shape


def number(element, shape):
    return sum(index * math.prod(shape[d + 1:]) for d, index in enumerate(element))


def tensor_type(layout, shape, bits):
    return str(builder.get_distributed_ty(ELEMENTS[bits], shape, layout._to_ir(builder)))


def memory_type(layout, shape, bits):
    return builder.get_shared_mem_desc_ty(ELEMENTS[bits], shape, layout._to_ir(builder), shape)


def owners():
    rank = pick([1, 2, 2, 2, 2, 3, 4])
    layout = distributed(rank)
    shape = [pick([1, 2, 8, 16, 32, 64, 128, 256] if rank < 3 else [1, 2, 4, 16, 32]) for _ in range(rank)]
    if "wmma" in tensor_type(layout, shape, 16):
        shape = [max(size, 16) for size in shape]
    found = builder.to_linear_layout(layout._to_ir(builder), shape)
    levels = {"register": found.reg_bases, "lane": found.lane_bases, "warp": found.warp_bases, "block": found.block_bases}
    return {"type": tensor_type(layout, shape, 16), "bases": {axis: [number(each, shape) for each in bases] for axis, bases in levels.items()}}


def rotating(memory):
    """A value of the type `memory`, but with AMD's rotating swizzle, which only the parser can make."""
    written = str(memory).replace("swizzled_shared", "amd_rotating_shared")
    with tempfile.NamedTemporaryFile("w", suffix=".ttgir") as file:
        file.write(f"module {{ tt.func @f(%m: {written}) {{ tt.return }} }}")
        file.flush()
        return ir.parse_mlir_module(file.name, context).get_function("f").args(0)


def offsets():
    """`to_linear_layout` aborts on shared memory, but the type of a reshape spells its bases out.

    That in turn aborts on a cluster of blocks.
    """
    rank, bits = pick([2, 2, 3]), pick([8, 16, 32, 64])
    layout = pick([swizzled(rank), nvmma(rank, bits)])
    shape = roomy(layout, bits, rank)
    memory = memory_type(layout, shape, bits)
    rotates = isinstance(layout, gl.SwizzledSharedLayout) and dice.random() < 0.4
    value = rotating(memory) if rotates else builder.create_local_alloc(memory)
    flat = str(builder.create_memdesc_reshape(value, [1, math.prod(shape), 1]).get_type())
    if "shared_linear" not in flat:
        return offsets()
    lists = re.findall(r"(offset|block) = (\[\[.*?\]\])", flat)
    return {"type": str(value.get_type()), "bases": {axis: [each[1] for each in json.loads(bases)] for axis, bases in lists}}


def conflicts():
    bits = pick([8, 16, 16, 32, 64])
    memory = pick([swizzled(2), swizzled(2), nvmma(2, bits)])
    shape = [min(size, 128) for size in roomy(memory, bits, 2)]
    registers = distributed(2)
    written = tensor_type(registers, shape, bits)
    if "CGALayout" in written or ("wmma" in written and min(shape) < 16) or math.prod(shape) * bits < 1024:
        return conflicts()
    count = builder.get_shared_bank_conflicts(registers._to_ir(builder), memory._to_ir(builder), shape, bits)
    return {"registers": written, "memory": str(memory_type(memory, shape, bits)), "conflicts": count}


for case in range(int(sys.argv[1])):
    print(json.dumps([owners, conflicts, owners, offsets, owners, conflicts][case % 6](), separators=(",", ":")), flush=True)
