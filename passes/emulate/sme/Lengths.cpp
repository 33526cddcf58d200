#include "passes/emulate/sme/Lengths.h"

#include "passes/emulate/Emulator.h"
#include "passes/emulate/sme/BufferBuilder.h"
#include "passes/version/Modes.h"

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

#include <set>

using namespace mlir;

namespace tilescope::emulate::sme {
namespace {

constexpr int64_t allLengths[] = {128, 256, 512, 1024, 2048};
constexpr StringLiteral plainSetter = "setArmVLBits", streamingSetter = "setArmSVLBits";

bool isScalable(Type type) {
  return type
      .walk([](VectorType vector) {
        return vector.isScalable() ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

StringRef calleeOf(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto symbol = call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee()) : SymbolRefAttr();
  return symbol ? symbol.getLeafReference().getValue() : "";
}

bool isSetter(Operation *op) {
  StringRef callee = calleeOf(op);
  return (callee == plainSetter || callee == streamingSetter) && op->getNumOperands() == 1;
}

bool readsStreamingLength(Operation *op) {
  return isa<arm_sme::StreamingVLOp, arm_sme::aarch64_sme_cntsd>(op);
}

bool inDialect(Operation *op, StringRef name) {
  return op->getName().getDialectNamespace() == name;
}

/// Whether `op` needs the length when it is compiled, and not just when it runs.
bool needsFixedLength(Operation *op) {
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return isScalable(function.getFunctionType());
  if (auto alloca = dyn_cast<LLVM::AllocaOp>(op))
    return isScalable(alloca.getElemType());
  if (auto address = dyn_cast<LLVM::GEPOp>(op))
    return isScalable(address.getElemType());
  return isa<vector::VectorScaleOp, LLVM::vscale>(op) ||
         (inDialect(op, "arm_sme") && !readsStreamingLength(op)) ||
         llvm::any_of(op->getResultTypes(), isScalable) ||
         llvm::any_of(op->getOperandTypes(), isScalable);
}

bool usesStreamingLength(Operation *function) {
  auto isTile = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector && vector.getNumScalableDims() > 1;
  };
  return version::hasMode(function, "arm_streaming") ||
         version::hasMode(function, "arm_locally_streaming") ||
         holdsOp(function, [&](Operation *op) {
           return (inDialect(op, "arm_sme") && !readsStreamingLength(op)) ||
                  llvm::any_of(op->getResultTypes(), isTile);
         });
}

std::string nameAt(StringRef function, int64_t bits) {
  return (function + ".vl" + Twine(bits)).str();
}

/// Gives blocks the types and attributes of one vector length.
class Fixer {
public:
  Fixer(int64_t bits, FixedLengths &fixed) : vscale(bits / 128), fixed(fixed) {
    replacer.addReplacement([this](VectorType type) { return fixedType(type); });
    replacer.addReplacement([this](DenseElementsAttr value) -> Attribute {
      auto type = dyn_cast<VectorType>(value.getType());
      return type && type.isScalable() ? value.resizeSplat(fixedType(type)) : value;
    });
  }

  void fix(Block &block) {
    for (BlockArgument argument : block.getArguments())
      retype(argument);
    for (Operation &op : llvm::make_early_inc_range(block))
      fix(&op);
  }

  void fix(Operation *op) {
    for (Region &region : op->getRegions())
      for (Block &block : region)
        fix(block);
    if (inDialect(op, "arm_sme") || inDialect(op, "arm_sve"))
      fixed.vectorBytes[op] = 16 * vscale;
    op = scaleAttributes(op);
    for (Value result : op->getResults())
      retype(result);
    replacer.replaceElementsIn(op);
  }

private:
  VectorType fixedType(VectorType type) const {
    SmallVector<int64_t> shape(type.getShape());
    scale(shape, type);
    return VectorType::get(shape, type.getElementType());
  }

  void scale(MutableArrayRef<int64_t> sizes, VectorType type) const {
    for (auto [size, scalable] : llvm::zip(sizes, type.getScalableDims()))
      size *= scalable ? vscale : 1;
  }

  void retype(Value value) {
    auto vector = dyn_cast<VectorType>(value.getType());
    if (vector && vector.isScalable() && vector.getRank() > 1)
      fixed.multiDimensional.insert(value);
    if (vector && vector.isScalable())
      wereScalable.insert(value);
    value.setType(replacer.replace(value.getType()));
  }

  /// A position in a scalable vector counts in units of vscale where the part is scalable too.
  int64_t position(int64_t pos, Value part) const {
    bool scalable = isScalable(part.getType()) || wereScalable.contains(part);
    return scalable ? pos * vscale : pos;
  }

  /// Returns the op that takes the place of `op`, which may be `op`.
  Operation *scaleAttributes(Operation *op) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    Operation *replacement = op;
    TypeSwitch<Operation *>(op)
        .Case<vector::VectorScaleOp, LLVM::vscale>([&](Operation *) {
          Type type = op->getResult(0).getType();
          replacement = arith::ConstantOp::create(builder, builder.getIntegerAttr(type, vscale));
        })
        .Case([&](vector::ConstantMaskOp mask) {
          SmallVector<int64_t> sizes(mask.getMaskDimSizes());
          scale(sizes, mask.getVectorType());
          mask.setMaskDimSizes(sizes);
        })
        .Case([&](vector::ExtractStridedSliceOp slice) {
          auto sizes = extractFromIntegerArrayAttr<int64_t>(slice.getSizes());
          scale(sizes, slice.getType());
          slice.setSizesAttr(builder.getI64ArrayAttr(sizes));
        })
        .Case([&](vector::ScalableExtractOp part) {
          replacement = vector::ExtractStridedSliceOp::create(
              builder, part.getType(), part.getSource(),
              builder.getI64ArrayAttr(position(part.getPos(), part)),
              builder.getI64ArrayAttr(fixedType(part.getType()).getShape()),
              builder.getI64ArrayAttr(1));
        })
        .Case([&](vector::ScalableInsertOp part) {
          replacement = vector::InsertStridedSliceOp::create(
              builder, part.getType(), part.getValueToStore(), part.getDest(),
              builder.getI64ArrayAttr(position(part.getPos(), part.getValueToStore())),
              builder.getI64ArrayAttr(1));
        })
        .Case([&](LLVM::vector_extract part) { part.setPos(position(part.getPos(), part)); })
        .Case([&](LLVM::vector_insert part) {
          part.setPos(position(part.getPos(), part.getSrcvec()));
        })
        .Case([&](LLVM::ShuffleVectorOp splat) {
          if (auto type = cast<VectorType>(splat.getType()); type.isScalable())
            splat.setMask(SmallVector<int32_t>(fixedType(type).getNumElements(), 0));
        })
        // A fixed vector's natural alignment is its size, far more than a scalable one's.
        .Case<memref::LoadOp, memref::StoreOp, LLVM::LoadOp, LLVM::StoreOp>([&](auto access) {
          Value moved = op->getNumResults() ? op->getResult(0) : op->getOperand(0);
          if (isScalable(moved.getType()) || wereScalable.contains(moved))
            access.setAlignment(1);
        });
    if (replacement != op) {
      op->replaceAllUsesWith(replacement);
      op->erase();
    }
    return replacement;
  }

  int64_t vscale;
  FixedLengths &fixed;
  AttrTypeReplacer replacer;
  DenseSet<Value> wereScalable;
};

class Versions {
public:
  Versions(ModuleOp module, int64_t bits) : module(module), startBits(bits), lengths({bits}) {}

  FailureOr<FixedLengths> make() {
    findLengths();
    SmallVector<FunctionOpInterface> functions;
    module.walk([&](FunctionOpInterface function) {
      if (holdsOp(function, needsFixedLength))
        functions.push_back(function);
      if (lengths.size() > 1 && needsFixedLength(function) && !function.isExternal())
        copied.insert(function.getNameAttr());
    });
    for (FunctionOpInterface function : functions) {
      if (lengths.size() == 1 || function.isExternal())
        Fixer(startBits, fixed).fix(function);
      else if (copied.contains(function.getNameAttr()))
        copyFunction(function);
      else if (failed(copyBody(function)))
        return failure();
    }
    module.walk([&](Operation *op) {
      if (isSetter(op) || readsStreamingLength(op))
        accessLength(op);
    });
    return std::move(fixed);
  }

private:
  void findLengths() {
    module.walk([&](Operation *op) {
      if (!isSetter(op))
        return;
      settersCalled.insert(calleeOf(op));
      APInt bits;
      if (matchPattern(op->getOperand(0), m_ConstantInt(&bits)) &&
          llvm::is_contained(allLengths, bits.getSExtValue()))
        lengths.insert(bits.getSExtValue());
      else
        lengths.insert(std::begin(allLengths), std::end(allLengths));
    });
  }

  /// A program that sets only one of the two lengths has one length throughout, so that turning
  /// streaming mode on does not change what it computes.
  Value lengthAddress(ImplicitLocOpBuilder &builder, bool streaming) {
    StringRef name = streaming || settersCalled.size() < 2 ? "tilescope.svl" : "tilescope.vl";
    auto global = module.lookupSymbol<LLVM::GlobalOp>(name);
    if (!global) {
      auto top = OpBuilder::atBlockBegin(module.getBody());
      global =
          LLVM::GlobalOp::create(top, module.getLoc(), top.getI64Type(), false,
                                 LLVM::Linkage::Internal, name, top.getI64IntegerAttr(startBits));
    }
    return LLVM::AddressOfOp::create(builder, global);
  }

  Value currentLength(ImplicitLocOpBuilder &builder, bool streaming) {
    return LLVM::LoadOp::create(builder, builder.getI64Type(), lengthAddress(builder, streaming));
  }

  void accessLength(Operation *op) {
    BufferBuilder builder(op, fixed.multiDimensional);
    builder.setInsertionPoint(op);
    if (isSetter(op)) {
      Value bits = builder.toNumber(op->getOperand(0)), unknown;
      for (int64_t length : allLengths) {
        Value other =
            arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, bits, builder.number(length));
        unknown = unknown ? arith::AndIOp::create(builder, unknown, other) : other;
      }
      builder.when(unknown, [&] { builder.call("tilescope_sme_refuse_length", bits); });
      LLVM::StoreOp::create(builder, bits, lengthAddress(builder, calleeOf(op) == streamingSetter));
    } else {
      auto sized = dyn_cast<arm_sme::StreamingVLOp>(op);
      int64_t laneBits = sized ? 8 << unsigned(sized.getTypeSize()) : 64;
      Value bits = settersCalled.empty() ? builder.number(startBits) : currentLength(builder, true);
      Value lanes = arith::DivUIOp::create(builder, bits, builder.number(laneBits));
      op->getResult(0).replaceAllUsesWith(sized ? builder.toIndex(lanes) : lanes);
    }
    fixed.vectorBytes.erase(op);
    op->erase();
  }

  void callCopies(Block &block, int64_t bits) {
    block.walk([&](CallOpInterface call) {
      StringRef callee = calleeOf(call);
      if (copied.contains(StringAttr::get(call.getContext(), callee)))
        call.setCalleeFromCallable(FlatSymbolRefAttr::get(call.getContext(), nameAt(callee, bits)));
    });
  }

  /// A function with scalable arguments or results runs at the length of its caller.
  void copyFunction(FunctionOpInterface function) {
    OpBuilder builder(function);
    for (int64_t bits : lengths) {
      auto copy = cast<FunctionOpInterface>(builder.clone(*function));
      copy.setName(nameAt(function.getName(), bits));
      for (Block &block : copy.getFunctionBody())
        callCopies(block, bits);
      Fixer(bits, fixed).fix(copy);
    }
    function.erase();
  }

  /// The first op of the entry block that needs the length, which a call before it may set.
  static Operation *firstToNeedLength(Block &entry) {
    auto isConstant = [](Operation &op) { return op.hasTrait<OpTrait::ConstantLike>(); };
    Operation *first = &*llvm::find_if(entry, [&](Operation &op) {
      return &op == &entry.back() || (!isConstant(op) && holdsOp(&op, needsFixedLength));
    });
    // Canonicalization hoists constants above the call that sets their length.
    SmallVector<Operation *> constants;
    for (Operation &op : llvm::make_range(entry.begin(), first->getIterator()))
      if (needsFixedLength(&op))
        constants.push_back(&op);
    for (Operation *constant : constants)
      constant->moveBefore(first);
    return constants.empty() ? first : constants.front();
  }

  static LogicalResult checkLengthIsConstant(Region &body) {
    Operation *setter = nullptr;
    auto usesChangedLength = [&](Operation *op) {
      setter = isSetter(op) ? op : setter;
      return setter && needsFixedLength(op);
    };
    if (llvm::none_of(body.getOps(),
                      [&](Operation &op) { return holdsOp(&op, usesChangedLength); }))
      return success();
    return emitError(setter->getLoc(),
                     "the vector length changes while this function uses scalable vectors, which "
                     "LLVM leaves undefined; move their uses into a function of their own");
  }

  LogicalResult copyBody(FunctionOpInterface function) {
    bool streaming = usesStreamingLength(function);
    Region &body = function.getFunctionBody();
    Block &entry = body.front();
    entry.splitBlock(firstToNeedLength(entry));
    Region rest;
    rest.getBlocks().splice(rest.end(), body.getBlocks(), std::next(body.begin()), body.end());
    SmallVector<Block *> starts;
    for (int64_t bits : lengths) {
      IRMapping mapping;
      rest.cloneInto(&body, mapping);
      starts.push_back(mapping.lookup(&rest.front()));
      Fixer fixer(bits, fixed);
      for (Block &block : llvm::make_range(starts.back()->getIterator(), body.end())) {
        callCopies(block, bits);
        fixer.fix(block);
      }
    }
    auto builder = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &entry);
    auto cases = llvm::map_to_vector(lengths, [](int64_t bits) { return APInt(64, bits); });
    cf::SwitchOp::create(builder, currentLength(builder, streaming), starts.front(), ValueRange(),
                         cases, starts, SmallVector<ValueRange>(starts.size()));
    return checkLengthIsConstant(rest);
  }

  ModuleOp module;
  int64_t startBits;
  std::set<int64_t> lengths;
  std::set<StringRef> settersCalled;
  DenseSet<StringAttr> copied;
  FixedLengths fixed;
};

} // namespace

bool dependsOnLength(Operation *op) {
  return needsFixedLength(op) || readsStreamingLength(op) || isSetter(op);
}

FailureOr<FixedLengths> fixLengths(ModuleOp module, int64_t bits) {
  if (!llvm::is_contained(allLengths, bits))
    return emitError(module.getLoc()) << "a vector length of " << bits
                                      << " bits does not exist; use 128, 256, 512, 1024 or 2048";
  return Versions(module, bits).make();
}

} // namespace tilescope::emulate::sme
