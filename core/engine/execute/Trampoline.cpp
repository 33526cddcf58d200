#include "core/engine/execute/Trampoline.h"

#include "core/base/Error.h"
#include "core/engine/execute/CallFrame.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

#include <map>

namespace tilescope {
namespace {

llvm::Function *startFunction(llvm::Module &module, const char *name,
                              llvm::ArrayRef<llvm::Type *> arguments, llvm::IRBuilder<> &builder) {
  auto *function =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), arguments, false),
                             llvm::Function::ExternalLinkage, name, module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  return function;
}

/// Replaces a list of constructors or destructors by a function that calls them.
void addListRunner(llvm::Module &module, const char *name, const char *listName, int direction) {
  llvm::IRBuilder<> builder(module.getContext());
  startFunction(module, name, {}, builder);
  if (llvm::GlobalVariable *list = module.getGlobalVariable(listName)) {
    std::multimap<int64_t, llvm::Value *> byPriority;
    for (llvm::Value *entry : list->getInitializer()->operand_values()) {
      auto *fields = llvm::cast<llvm::Constant>(entry);
      byPriority.emplace(direction *
                             fields->getAggregateElement(0U)->getUniqueInteger().getSExtValue(),
                         fields->getAggregateElement(1));
    }
    for (llvm::Value *function : llvm::make_second_range(byPriority))
      builder.CreateCall(llvm::FunctionType::get(builder.getVoidTy(), false), function);
    list->eraseFromParent();
  }
  builder.CreateRetVoid();
}

/// Moves values between registers and the image, leaf by leaf.
struct Marshaller {
  static unsigned partsOf(llvm::Type *type) {
    return type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
  }

  /// Booleans take a byte each in the image.
  llvm::Type *storedType(llvm::Type *type) {
    return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(8) : type;
  }

  llvm::Value *nextSlot(llvm::Type *type, std::vector<Leaf> &leaves) {
    llvm::TypeSize bytes =
        builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(storedType(type));
    leaves.push_back({type->isPointerTy(), bytes.getKnownMinValue()});
    return builder.CreateConstGEP1_64(
        builder.getInt8Ty(), image, std::exchange(layout.size, layout.size + leaves.back().bytes));
  }

  llvm::Value *load(llvm::Type *type) {
    if (!type->isAggregateType())
      return builder.CreateTrunc(builder.CreateAlignedLoad(storedType(type),
                                                           nextSlot(type, layout.arguments),
                                                           llvm::Align(1)),
                                 type);
    llvm::Value *whole = llvm::PoisonValue::get(type);
    for (unsigned part = 0; part < partsOf(type); ++part)
      whole = builder.CreateInsertValue(
          whole, load(llvm::ExtractValueInst::getIndexedType(type, part)), part);
    return whole;
  }

  void store(llvm::Value *value) {
    llvm::Type *type = value->getType();
    if (!type->isAggregateType()) {
      builder.CreateAlignedStore(builder.CreateZExt(value, storedType(type)),
                                 nextSlot(type, layout.results), llvm::Align(1));
      return;
    }
    for (unsigned part = 0; part < partsOf(type); ++part)
      store(builder.CreateExtractValue(value, part));
  }

  llvm::IRBuilder<> &builder;
  llvm::Value *image;
  Trampoline layout;
};

} // namespace

llvm::Expected<Trampoline> addTrampoline(llvm::Module &module, llvm::StringRef name) {
  llvm::Function *entry = module.getFunction(name);
  if (!entry || entry->isDeclaration())
    return makeError("@{0} is gone", name);
  addListRunner(module, startSymbol, "llvm.global_ctors", 1);
  addListRunner(module, stopSymbol, "llvm.global_dtors", -1);

  llvm::IRBuilder<> builder(module.getContext());
  Marshaller marshaller{builder,
                        startFunction(module, callSymbol, builder.getPtrTy(), builder)->getArg(0)};
  llvm::SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &argument : entry->args())
    arguments.push_back(marshaller.load(argument.getType()));
  llvm::CallInst *call = builder.CreateCall(entry, arguments);
  call->setCallingConv(entry->getCallingConv());
  // Inlining lets a vector of many rows dissolve, which as an argument takes minutes to compile.
  bool takesRows =
      llvm::any_of(arguments, [](llvm::Value *each) { return each->getType()->isArrayTy(); });
  call->addFnAttr(takesRows ? llvm::Attribute::AlwaysInline : llvm::Attribute::NoInline);
  if (takesRows)
    entry->setLinkage(llvm::Function::InternalLinkage);
  marshaller.layout.resultsStart = marshaller.layout.size;
  if (!call->getType()->isVoidTy())
    marshaller.store(call);
  builder.CreateRetVoid();
  return marshaller.layout;
}

} // namespace tilescope
