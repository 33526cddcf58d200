// XeVM ops, and the OpenCL built-ins that they and GPU ops become on the way to SPIR-V.
#include "passes/emulate/xegpu/Lowerings.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Regex.h"
#include "mlir/Dialect/LLVMIR/XeVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tilescope::simulator {
namespace {

struct Block2d {
  int64_t bits, height, width, count = 1;
  bool transpose = false, pack = false, isStore = false;
};

/// `operands` are the base, its width, height and pitch, and x and y.
void emitBlock2d(Emitter &emit, const Block2d &block, ValueRange operands, Value value,
                 int64_t laneBytes) {
  BlockSite site;
  site.elementBytes = block.bits / 8;
  site.shape[2] = block.height;
  site.shape[3] = block.width;
  site.count = block.count;
  site.transpose = block.transpose;
  site.packing = block.pack ? std::max<int64_t>(1, 32 / block.bits) : 1;
  site.laneBytes = laneBytes;
  site.isStore = block.isStore;
  emit.call("accessBlock2d", {emit.site(site), emit.basePointer(operands[0]), operands[1],
                              operands[2], operands[3], operands[4], operands[5], value});
}

Lowered lower(Emitter &emit, xevm::BlockLoad2dOp op) {
  if (op.getElemSizeInBits() < 8)
    return refuse(op, "its elements are smaller than a byte");
  Value result = emit.buffer(op.getType());
  emitBlock2d(emit,
              {op.getElemSizeInBits(), op.getTileHeight(), op.getTileWidth(), op.getVBlocks(),
               op.getTranspose(), op.getPackRegister()},
              op.getOperands(), result, emit.bytesOf(op.getType()));
  return replaceWithBuffer(emit, op, result);
}

Lowered lower(Emitter &emit, xevm::BlockStore2dOp op) {
  if (op.getElemSizeInBits() < 8)
    return refuse(op, "its elements are smaller than a byte");
  emitBlock2d(
      emit, {op.getElemSizeInBits(), op.getTileHeight(), op.getTileWidth(), 1, false, false, true},
      op.getOperands(), emit.addressOf(op.getStoredVal()),
      emit.bytesOf(op.getStoredVal().getType()));
  return replace(op);
}

/// A 1-D block load from its one operand, or a store of its second.
Lowered lowerInterleaved(Emitter &emit, Operation *op) {
  const bool isStore = op->getNumResults() == 0;
  Type type = isStore ? op->getOperand(1).getType() : op->getResult(0).getType();
  const int64_t bytes = emit.bytesOf(getElementTypeOrSelf(type));
  Value value = isStore ? emit.addressOf(op->getOperand(1)) : emit.buffer(type);
  emit.call("accessInterleaved",
            {emit.site(AccessSite{{}, bytes, emit.bytesOf(type) / bytes, 1, isStore}),
             emit.basePointer(op->getOperand(0)), value});
  return replace(op, isStore ? ValueRange() : ValueRange(emit.valueAt(value, type)));
}

/// Types are spelled as in XeVM's attributes or in OpenCL's names.
std::optional<Element> elementNamed(StringRef name) {
  return llvm::StringSwitch<std::optional<Element>>(name)
      .Case("f16", Element::F16)
      .Case("bf16", Element::BF16)
      .Case("tf32", Element::TF32)
      .Case("f32", Element::F32)
      .Cases({"s8", "i8"}, Element::S8)
      .Case("u8", Element::U8)
      .Case("s32", Element::I32)
      .Default(std::nullopt);
}

Lowered lowerMma(Emitter &emit, Operation *op, int64_t m, int64_t n, int64_t k,
                 ArrayRef<StringRef> typesAbcd) {
  auto types = llvm::map_to_vector(typesAbcd, elementNamed);
  if (llvm::is_contained(types, std::nullopt))
    return refuse(op, "its operands are smaller than a byte");
  return replaceWithDpas(emit, op, {{}, m, n, k, *types[0], *types[1], *types[2], *types[3], 1, 1},
                         op->getOperand(0), op->getOperand(1),
                         op->getNumOperands() > 2 ? op->getOperand(2) : Value());
}

Lowered lower(Emitter &emit, xevm::MMAOp op) {
  xevm::MMATypesAttr types = op.getTypes();
  auto name = xevm::stringifyElemType;
  return lowerMma(emit, op, op.getShape().getM(), op.getShape().getN(), op.getShape().getK(),
                  {name(types.getA()), name(types.getB()),
                   name(op.getC() ? types.getC() : types.getD()), name(types.getD())});
}

Lowered lowerMadBuiltin(Emitter &emit, Operation *op, StringRef a, StringRef b, StringRef depth) {
  checkMultiplyExists(emit, op);
  auto sums = dyn_cast<VectorType>(op->getResult(0).getType());
  Type element = getElementTypeOrSelf(op->getResult(0));
  // bf16 travels as 16-bit integers.
  const StringRef d = element.isF32() ? "f32" : element.isInteger(32) ? "s32" : a;
  return lowerMma(emit, op, sums ? sums.getNumElements() : 1, xeLanes, std::stoi(depth.str()),
                  {a, b, d, d});
}

/// `parts` are the kind, bits, height, width and count in the built-in's name.
Lowered lowerBlockBuiltin(Emitter &emit, Operation *op, ArrayRef<StringRef> parts) {
  auto number = [&](int i) { return std::stoll(parts[i].str()); };
  const Block2d block{number(1),
                      number(2),
                      number(3),
                      number(4),
                      parts[0] == "read_transpose",
                      parts[0] == "read_transform",
                      parts[0] == "write"};
  SmallVector<Value> operands = op->getOperands().take_front(4);
  for (int64_t i : {0, 1})
    operands.push_back(vector::ExtractOp::create(emit, op->getOperand(4), i));
  const int64_t perBlock = llvm::divideCeilSigned(block.height * block.width, xeLanes);
  emitBlock2d(emit, block, operands, emit.basePointer(op->getOperand(5)),
              block.count * perBlock * block.bits / 8);
  return replace(op);
}

Lowered lowerNativeMath(Emitter &emit, Operation *op, StringRef function) {
  const std::string name = function == "divide" ? "arith.divf"
                           : function == "powr" ? "math.powf"
                                                : ("math." + function).str();
  if (!emit.getContext()->isOperationRegistered(name))
    return Lowered::No;
  return replace(op, emit.OpBuilder::create(op->getLoc(), emit.getStringAttr(name),
                                            op->getOperands(), op->getResultTypes())
                         ->getResults());
}

Lowered replaceWithQuery(Emitter &emit, Operation *op, Query what, Value dimension) {
  return replace(op, emit.fromWord(emit.query(what, dimension), op->getResult(0).getType()));
}

/// `name` is an OpenCL built-in's, or an XeVM op's without its dimension.
std::optional<Query> queryNamed(StringRef name) {
  return llvm::StringSwitch<std::optional<Query>>(name)
      .Cases({"get_local_id", "local_id"}, Query::ThreadId)
      .Cases({"get_group_id", "group_id"}, Query::BlockId)
      .Cases({"get_local_size", "local_size"}, Query::BlockDim)
      .Cases({"get_num_groups", "group_count"}, Query::GridDim)
      .Case("get_global_id", Query::GlobalId)
      .Cases({"get_sub_group_local_id", "lane_id"}, Query::LaneId)
      .Cases({"get_sub_group_id", "subgroup_id"}, Query::SubgroupId)
      .Case("get_num_sub_groups", Query::SubgroupCount)
      .Cases({"get_sub_group_size", "subgroup_size"}, Query::SubgroupSize)
      .Default(std::nullopt);
}

Lowered lowerBuiltin(Emitter &emit, Operation *op, StringRef name) {
  static const llvm::Regex block2d("^intel_sub_group_2d_block_(read|read_transform|read_transpose|"
                                   "write)_(8|16|32|64)b_([0-9]{1,2})r([0-9]{1,2})x([0-9])c$");
  static const llvm::Regex mad(
      "^intel_sub_group_([a-z0-9]+)_([a-z0-9]+)_matrix_mad_k([0-9]{1,2})$");
  static const llvm::Regex block1d("^intel_sub_group_block_(read|write)(_u[csil])?(2|4|8|16)?$");
  static const llvm::Regex prefetch2d(
      "^intel_sub_group_2d_block_prefetch_(8|16|32|64)b_[0-9]+r[0-9]+x[0-9]c$");
  SmallVector<StringRef> parts;
  if (auto what = queryNamed(name))
    return replaceWithQuery(emit, op, *what, op->getNumOperands() ? op->getOperand(0) : Value());
  if (name == "barrier")
    emit.call("barrier", emit.site());
  if (name == "barrier" || name == "atomic_work_item_fence" || name == "prefetch" ||
      prefetch2d.match(name))
    return replace(op);
  if (name == "printf")
    return replace(
        op, emitPrintf(emit, emit.basePointer(op->getOperand(0)), op->getOperands().drop_front()));
  if (block2d.match(name, &parts))
    return lowerBlockBuiltin(emit, op, ArrayRef(parts).drop_front());
  if (mad.match(name, &parts))
    return lowerMadBuiltin(emit, op, parts[1], parts[2], parts[3]);
  if (block1d.match(name))
    return lowerInterleaved(emit, op);
  if (name.consume_front("__spirv_ocl_native_"))
    return lowerNativeMath(emit, op, name);
  if (name.consume_front("sub_group_shuffle"))
    if (auto mode = gpu::symbolizeShuffleMode(name.empty() ? "idx" : name.drop_front()))
      return replace(op, emitShuffle(emit, *mode, op->getOperand(0), op->getOperand(1)).first);
  return Lowered::No;
}

} // namespace

Lowered lowerXeVmOp(Emitter &emit, Operation *op) {
  if (StringRef name = builtinName(op); !name.empty()) {
    const Lowered lowered = lowerBuiltin(emit, op, name);
    return lowered == Lowered::No ? refuseUnknownBuiltin(emit, op) : lowered;
  }
  if (!isa_and_nonnull<xevm::XeVMDialect>(op->getDialect()))
    return Lowered::No;
  auto [name, axis] = op->getName().stripDialect().split('.');
  if (auto what = queryNamed(name))
    return replaceWithQuery(emit, op, *what, emit.number(axis.empty() ? 0 : axis[0] - 'x'));
  return llvm::TypeSwitch<Operation *, Lowered>(op)
      .Case<xevm::BlockLoad2dOp, xevm::BlockStore2dOp, xevm::MMAOp>(
          [&](auto known) { return lower(emit, known); })
      .Case<xevm::BlockLoadOp, xevm::BlockStoreOp>([&](auto) { return lowerInterleaved(emit, op); })
      .Case<xevm::BlockPrefetch2dOp, xevm::PrefetchOp, xevm::MemfenceOp>(
          [&](auto) { return replace(op); })
      .Default(Lowered::No);
}

} // namespace tilescope::simulator
