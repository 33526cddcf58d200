#include "core/engine/execute/Trampoline.h"

#include "core/base/Error.h"
#include "core/engine/execute/CallFrame.h"
#include "core/engine/execute/Entry.h"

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

  llvm::Value *load(llvm::Type *type, std::vector<Leaf> &leaves) {
    if (!type->isAggregateType())
      return builder.CreateTrunc(
          builder.CreateAlignedLoad(storedType(type), nextSlot(type, leaves), llvm::Align(1)),
          type);
    llvm::Value *whole = llvm::PoisonValue::get(type);
    for (unsigned part = 0; part < partsOf(type); ++part)
      whole = builder.CreateInsertValue(
          whole, load(llvm::ExtractValueInst::getIndexedType(type, part), leaves), part);
    return whole;
  }

  void store(llvm::Value *value, std::vector<Leaf> &leaves) {
    llvm::Type *type = value->getType();
    if (!type->isAggregateType()) {
      builder.CreateAlignedStore(builder.CreateZExt(value, storedType(type)),
                                 nextSlot(type, leaves), llvm::Align(1));
      return;
    }
    for (unsigned part = 0; part < partsOf(type); ++part)
      store(builder.CreateExtractValue(value, part), leaves);
  }

  llvm::IRBuilder<> &builder;
  llvm::Value *image;
  Leaves &layout;
};

/// Makes the start function copy each global's first value into it.
void restoreGlobalsAtStart(llvm::Module &module) {
  llvm::IRBuilder<> builder(&*module.getFunction(startSymbol)->front().begin());
  for (llvm::GlobalVariable *global : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    if (global->isConstant() || !global->hasInitializer() || global->isThreadLocal() ||
        global->getAddressSpace() != 0 || global->getName().starts_with("llvm."))
      continue;
    llvm::Constant *value = global->getInitializer();
    uint64_t bytes = module.getDataLayout().getTypeAllocSize(value->getType());
    if (llvm::isa<llvm::UndefValue>(value) || value->isNullValue()) {
      builder.CreateMemSet(global, builder.getInt8(0), bytes, {});
      continue;
    }
    auto *first = new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                           llvm::GlobalValue::PrivateLinkage, value);
    builder.CreateMemCpy(global, {}, first, {}, bytes);
  }
}

Leaves defineStandIn(llvm::Function &function, size_t index) {
  llvm::Module &module = *function.getParent();
  function.deleteBody();
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", &function));
  llvm::AllocaInst *image = builder.CreateAlloca(builder.getInt8Ty(), builder.getInt64(1));
  Leaves layout;
  Marshaller marshaller{builder, image, layout};
  for (llvm::Argument &argument : function.args())
    marshaller.store(&argument, layout.arguments);
  builder.CreateCall(module.getOrInsertFunction(standInSymbol, builder.getVoidTy(),
                                                builder.getInt64Ty(), builder.getPtrTy()),
                     {builder.getInt64(index), image});
  layout.resultsStart = layout.size;
  if (function.getReturnType()->isVoidTy())
    builder.CreateRetVoid();
  else
    builder.CreateRet(marshaller.load(function.getReturnType(), layout.results));
  image->setOperand(0, builder.getInt64(layout.size));
  return layout;
}

} // namespace

llvm::Expected<Trampoline> addTrampoline(llvm::Module &module, const Signature &signature,
                                         bool repeatable) {
  std::string name = calledName(signature);
  llvm::Function *entry = module.getFunction(name);
  if (!entry || entry->isDeclaration())
    return makeError("@{0} is gone", name);
  addListRunner(module, startSymbol, "llvm.global_ctors", 1);
  addListRunner(module, stopSymbol, "llvm.global_dtors", -1);
  if (repeatable)
    restoreGlobalsAtStart(module);
  Trampoline layout;
  for (auto [index, external] : llvm::enumerate(signature.externals)) {
    llvm::Function *function = module.getFunction(external.name);
    layout.externals.push_back(function ? defineStandIn(*function, index) : Leaves());
  }

  llvm::IRBuilder<> builder(module.getContext());
  Marshaller marshaller{
      builder, startFunction(module, callSymbol, builder.getPtrTy(), builder)->getArg(0), layout};
  llvm::SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &argument : entry->args())
    arguments.push_back(marshaller.load(argument.getType(), layout.arguments));
  llvm::CallInst *call = builder.CreateCall(entry, arguments);
  call->setCallingConv(entry->getCallingConv());
  // Inlining lets a vector of many rows dissolve, which as an argument takes minutes to compile.
  bool takesRows =
      llvm::any_of(arguments, [](llvm::Value *each) { return each->getType()->isArrayTy(); });
  call->addFnAttr(takesRows ? llvm::Attribute::AlwaysInline : llvm::Attribute::NoInline);
  if (takesRows)
    entry->setLinkage(llvm::Function::InternalLinkage);
  layout.resultsStart = layout.size;
  if (!call->getType()->isVoidTy())
    marshaller.store(call, layout.results);
  for (const Parameter &wanted : signature.globals) {
    llvm::GlobalVariable *global = module.getNamedGlobal(llvm::StringRef(wanted.name).drop_front());
    uint64_t bytes = llvm::product_of(wanted.shape) * byteSize(wanted.type);
    bool intact =
        global && module.getDataLayout().getTypeAllocSize(global->getValueType()) == bytes;
    layout.globals.push_back(intact ? std::optional(layout.size) : std::nullopt);
    if (intact)
      builder.CreateMemCpy(
          builder.CreateConstGEP1_64(builder.getInt8Ty(), marshaller.image,
                                     std::exchange(layout.size, layout.size + bytes)),
          {}, global, {}, bytes);
  }
  builder.CreateRetVoid();
  return layout;
}

} // namespace tilescope
