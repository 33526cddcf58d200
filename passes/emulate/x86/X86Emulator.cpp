// Every `amx` and `x86vector` op lowers to one LLVM intrinsic. So emulation works on LLVM IR, where
// it serves the steps at all levels alike: it turns the intrinsics that the host lacks into calls.

#include "core/base/Error.h"
#include "core/model/Machine.h"
#include "passes/emulate/Emulator.h"
#include "passes/emulate/x86/Instructions.h"
#include "passes/emulate/x86/TilePermission.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Process.h"
#include "mlir/Dialect/AMX/AMXDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/X86Vector/X86VectorDialect.h"

namespace tilescope::x86 {
namespace {

const InstructionTable &instructions() {
  static const InstructionTable table = [] {
    InstructionTable all;
    addTileInstructions(all);
    addVectorInstructions(all);
    return all;
  }();
  return table;
}

const InstructionTable::value_type *findInstruction(llvm::StringRef intrinsic) {
  if (!intrinsic.starts_with("llvm.x86."))
    return nullptr;
  auto found = instructions().find(
      llvm::Intrinsic::getBaseName(llvm::Intrinsic::lookupIntrinsicID(intrinsic)));
  return found == instructions().end() ? nullptr : &*found;
}

std::string symbolOf(llvm::StringRef intrinsic) { return ("tilescope." + intrinsic).str(); }

bool runsNatively(const Instruction &instruction, Emulation emulation) {
  std::string forced = llvm::sys::Process::GetEnv("TILESCOPE_EMULATE").value_or("");
  auto usable = [&](llvm::StringRef feature) {
    return Machine::host().has(feature) && !llvm::is_contained(llvm::split(forced, ','), feature);
  };
  if (emulation == Emulation::All || forced == "all")
    return false;
  bool permitted = !instruction.usesTiles() || mayUseTiles();
  return llvm::any_of(instruction.features, usable) && permitted;
}

std::string intrinsicOf(mlir::Operation *op) {
  if (auto known = llvm::dyn_cast<mlir::LLVM::OneToOneIntrinsicOpInterface>(op))
    return known.getIntrinsicName();
  if (auto call = llvm::dyn_cast<mlir::LLVM::CallIntrinsicOp>(op))
    return call.getIntrin().str();
  if (auto call = llvm::dyn_cast<mlir::LLVM::CallOp>(op))
    return call.getCallee().value_or("").str();
  return {};
}

bool needsEmulation(mlir::ModuleOp module, Emulation emulation) {
  return holdsOp(module, [&](mlir::Operation *op) {
    const auto *found = findInstruction(intrinsicOf(op));
    return found && !runsNatively(found->second, emulation);
  });
}

/// Rewrites one function. Each tile value gets a `Tile` on the stack.
class CallRewriter {
public:
  explicit CallRewriter(llvm::Function &function)
      : function(function), builder(function.getContext()), frame(allocate<Operands>()) {}

  void replace(llvm::CallInst &call, llvm::StringRef intrinsic) {
    builder.SetInsertPoint(&call);
    for (auto [index, operand] : llvm::enumerate(call.args()))
      builder.CreateStore(toRegister(operand),
                          field(offsetof(Operands, in) + index * sizeof(Register)));
    llvm::Type *type = call.getType();
    auto *several = llvm::dyn_cast<llvm::StructType>(type);
    if (type->isX86_AMXTy())
      builder.CreateStore(tileOf(&call), field(offsetof(Operands, out)));
    if (auto *vector =
            llvm::dyn_cast<llvm::FixedVectorType>(several ? several->getElementType(0) : type)) {
      builder.CreateStore(builder.getInt32(vector->getNumElements()),
                          field(offsetof(Operands, lanes)));
      builder.CreateStore(builder.getInt32(vector->getScalarSizeInBits() / 8),
                          field(offsetof(Operands, laneBytes)));
    }
    builder.CreateCall(function.getParent()->getOrInsertFunction(
                           symbolOf(intrinsic), builder.getVoidTy(), builder.getPtrTy()),
                       frame);
    if (several) {
      llvm::Value *results = llvm::PoisonValue::get(type);
      for (auto [index, part] : llvm::enumerate(several->elements()))
        results = builder.CreateInsertValue(results, fromRegister(part, index), index);
      call.replaceAllUsesWith(results);
    } else if (type->isVectorTy()) {
      call.replaceAllUsesWith(fromRegister(type, 0));
    }
    replaced.push_back(&call);
  }

  /// All phis of a block take their values at once, so each is copied by way of a spare tile.
  void replace(llvm::PHINode &phi) {
    llvm::Value *spare = allocate<Tile>();
    for (auto [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
      builder.SetInsertPoint(block->getTerminator());
      copyTile(spare, tileOf(value));
    }
    builder.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
    copyTile(tileOf(&phi), spare);
    replaced.push_back(&phi);
  }

  void replace(llvm::SelectInst &select) {
    builder.SetInsertPoint(&select);
    copyTile(tileOf(&select),
             builder.CreateSelect(select.getCondition(), tileOf(select.getTrueValue()),
                                  tileOf(select.getFalseValue())));
    replaced.push_back(&select);
  }

  void eraseReplaced() {
    for (llvm::Instruction *old : replaced)
      old->dropAllReferences();
    for (llvm::Instruction *old : replaced)
      old->eraseFromParent();
  }

private:
  template <class T>
  llvm::Value *allocate() {
    return new llvm::AllocaInst(llvm::ArrayType::get(builder.getInt8Ty(), sizeof(T)), 0, nullptr,
                                llvm::Align(alignof(T)), "", function.getEntryBlock().begin());
  }
  llvm::Value *field(size_t offset) {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), frame, offset);
  }
  llvm::Value *tileOf(llvm::Value *value) {
    llvm::Value *&tile = tiles[value];
    return tile ? tile : tile = allocate<Tile>();
  }
  void copyTile(llvm::Value *to, llvm::Value *from) {
    builder.CreateMemCpy(to, llvm::Align::Of<Tile>(), from, llvm::Align::Of<Tile>(), sizeof(Tile));
  }
  /// A mask travels as an integer, as the layout of `<N x i1>` in memory is the target's affair.
  llvm::Type *maskBits(llvm::Type *type) {
    bool isMask = type->isVectorTy() && type->isIntOrIntVectorTy(1);
    return isMask ? builder.getIntNTy(type->getPrimitiveSizeInBits()) : nullptr;
  }
  llvm::Value *toRegister(llvm::Value *value) {
    if (llvm::Type *bits = maskBits(value->getType()))
      return builder.CreateZExt(builder.CreateBitCast(value, bits), builder.getInt64Ty());
    return value->getType()->isX86_AMXTy() ? tileOf(value) : value;
  }
  llvm::Value *fromRegister(llvm::Type *type, size_t index) {
    llvm::Value *address = field(offsetof(Operands, out) + index * sizeof(Register));
    if (llvm::Type *bits = maskBits(type))
      return builder.CreateBitCast(
          builder.CreateTrunc(builder.CreateLoad(builder.getInt32Ty(), address), bits), type);
    return builder.CreateLoad(type, address);
  }

  llvm::Function &function;
  llvm::IRBuilder<> builder;
  llvm::Value *frame;
  llvm::DenseMap<llvm::Value *, llvm::Value *> tiles;
  std::vector<llvm::Instruction *> replaced;
};

bool touchesTiles(const llvm::Instruction &instruction) {
  auto isTile = [](const llvm::Value *value) { return value->getType()->isX86_AMXTy(); };
  return isTile(&instruction) || llvm::any_of(instruction.operand_values(), isTile);
}

llvm::Error emulateIn(llvm::Function &function, Emulation emulation, bool emulateTiles) {
  std::vector<std::pair<llvm::Instruction *, llvm::StringRef>> work;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    llvm::StringRef name =
        call ? call->getCalledFunction()->getName() : instruction.getOpcodeName();
    const auto *found = findInstruction(name);
    bool lacking = found && !runsNatively(found->second, emulation);
    bool replaced = touchesTiles(instruction) ? emulateTiles : lacking;
    if (!replaced)
      continue;
    if (!found && !llvm::isa<llvm::PHINode, llvm::SelectInst>(instruction))
      return makeError("this host lacks AMX, and '{0}' on a tile is not emulated", name);
    work.emplace_back(&instruction, found ? found->first() : "");
  }
  if (work.empty())
    return llvm::Error::success();
  CallRewriter rewriter(function);
  for (auto [instruction, intrinsic] : work) {
    if (auto *phi = llvm::dyn_cast<llvm::PHINode>(instruction))
      rewriter.replace(*phi);
    else if (auto *select = llvm::dyn_cast<llvm::SelectInst>(instruction))
      rewriter.replace(*select);
    else
      rewriter.replace(llvm::cast<llvm::CallInst>(*instruction), intrinsic);
  }
  rewriter.eraseReplaced();
  return llvm::Error::success();
}

llvm::Error emulate(llvm::Module &module, Emulation emulation) {
  // A tile lives either in a register or in memory, so one missing instruction decides for all.
  bool emulateTiles = llvm::any_of(module, [&](const llvm::Function &function) {
    const auto *found = findInstruction(function.getName());
    return found && found->second.usesTiles() && !runsNatively(found->second, emulation);
  });
  for (llvm::Function &function : module)
    if (llvm::Error error = emulateIn(function, emulation, emulateTiles))
      return error;
  return llvm::Error::success();
}

std::vector<RuntimeSymbol> runtime() {
  std::vector<RuntimeSymbol> symbols;
  for (const auto &entry : instructions())
    symbols.push_back({symbolOf(entry.first()), reinterpret_cast<void *>(entry.second.execute)});
  return symbols;
}

Registered<Emulator> emulator({.name = "x86",
                               .order = 20,
                               .needed = needsEmulation,
                               .runtime = runtime,
                               .rewriteLlvm = emulate});

} // namespace
} // namespace tilescope::x86
