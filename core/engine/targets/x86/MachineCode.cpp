// What LLVM's code generator for x86 needs looking after.
#include "core/engine/targets/x86/Parts.h"
#include "passes/emulate/x86/TilePermission.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

namespace tilescope {
namespace {

bool holdsOddBf16(llvm::Type *type) {
  while (type->isArrayTy())
    type = type->getArrayElementType();
  auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector && vector->getElementType()->isBFloatTy() && vector->getNumElements() > 1 &&
         vector->getNumElements() % 2 == 1;
}

llvm::Value *loadAsIntegers(llvm::IRBuilder<> &builder, llvm::Type *type, llvm::Value *address) {
  // Unless the load is volatile, LLVM folds the cast back into it.
  if (!type->isArrayTy())
    return builder.CreateBitCast(
        builder.CreateAlignedLoad(type->getWithNewType(builder.getInt16Ty()), address,
                                  llvm::Align(1), /*isVolatile=*/true),
        type);
  llvm::Value *rows = llvm::PoisonValue::get(type);
  for (unsigned row = 0; row < type->getArrayNumElements(); ++row)
    rows =
        builder.CreateInsertValue(rows,
                                  loadAsIntegers(builder, type->getArrayElementType(),
                                                 builder.CreateConstGEP2_32(type, address, 0, row)),
                                  row);
  return rows;
}

/// For a CPU with AVX-512 BF16, LLVM 22 can fail to compile the load of an odd number of bf16.
void replaceOddBf16Loads(llvm::Function &function) {
  for (llvm::Instruction &value : llvm::make_early_inc_range(llvm::instructions(function)))
    if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&value);
        load && holdsOddBf16(load->getType())) {
      llvm::IRBuilder<> builder(load);
      load->replaceAllUsesWith(loadAsIntegers(builder, load->getType(), load->getPointerOperand()));
      load->eraseFromParent();
    }
}

/// It asks for every run, since tiles may also be used by inline assembly or by a library.
llvm::Error askForTiles(const llvm::Module &module) {
  bool granted = Machine::host().has("amx-tile") && x86::mayUseTiles();
  bool needed = llvm::any_of(module, [](const llvm::Function &function) {
    return function.getReturnType()->isX86_AMXTy() && !function.use_empty();
  });
  if (granted || !needed)
    return llvm::Error::success();
  return makeError("it uses AMX tiles, which {0}; --backend auto emulates them",
                   Machine::host().has("amx-tile") ? "Linux does not let this process use"
                                                   : "this CPU lacks");
}

} // namespace

CodeHooks x86CodeHooks() {
  return {
      .architecture = llvm::Triple::x86_64,
      .isTile = [](const llvm::Type *type) { return type->isX86_AMXTy(); },
      .prepareHost = askForTiles,
      .beforeEmitting = [](llvm::Module &module) { llvm::for_each(module, replaceOddBf16Loads); },
      .mayExtractLoops = true};
}

} // namespace tilescope
