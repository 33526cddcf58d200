#include "core/engine/reduce/Function.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

namespace tilescope {

constexpr llvm::StringLiteral typeKey("function_type");

/// The attributes that an op's definition gives it. An unknown op has them as it was written.
static NamedAttrList propertiesOf(Operation *op) {
  return dyn_cast_or_null<DictionaryAttr>(op->getPropertiesAsAttribute());
}

/// The function, where its dialect can add and erase arguments. LLVM's cannot if it has no result.
static FunctionOpInterface withOwnEdits(Operation *op) {
  return isa<LLVM::LLVMFuncOp>(op) ? nullptr : dyn_cast<FunctionOpInterface>(op);
}

StringAttr symbolNameOf(Operation *op) {
  StringRef key = SymbolTable::getSymbolAttrName();
  if (auto name = op->getAttrOfType<StringAttr>(key); name || op->isRegistered())
    return name;
  return dyn_cast_or_null<StringAttr>(propertiesOf(op).get(key));
}

SmallVector<StringAttr> symbolsUsedBy(Operation *op) {
  SmallVector<StringAttr> names;
  auto note = [&](SymbolRefAttr symbol) { names.push_back(symbol.getLeafReference()); };
  op->getAttrDictionary().walk(note);
  if (Attribute properties = op->isRegistered() ? nullptr : op->getPropertiesAsAttribute())
    properties.walk(note);
  return names;
}

bool isInScript(Operation *op) { return op->getName().getDialectNamespace() == "transform"; }

std::optional<Function> Function::of(Operation *op) {
  if (op->getNumRegions() != 1 || op->getRegion(0).empty() || isInScript(op))
    return std::nullopt;
  bool isFunction =
      op->isRegistered() ? isa<FunctionOpInterface>(op) : bool(propertiesOf(op).get(typeKey));
  return isFunction ? std::optional(Function(op)) : std::nullopt;
}

std::optional<Function> Function::around(Operation *op) {
  while ((op = op->getParentOp()))
    if (std::optional<Function> function = of(op))
      return function;
  return std::nullopt;
}

std::vector<Function> Function::allIn(Operation *root) {
  std::vector<Function> functions;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::optional<Function> function = of(op);
    if (!function)
      return WalkResult::advance();
    functions.push_back(*function);
    return WalkResult::skip();
  });
  return functions;
}

ArrayRef<BlockArgument> Function::arguments() const {
  // A kernel's entry block also takes its buffers in workgroup memory.
  FunctionOpInterface known = withOwnEdits(function);
  return entry().getArguments().take_front(known ? known.getArgumentTypes().size()
                                                 : entry().getNumArguments());
}

SmallVector<Operation *> Function::returns() const {
  SmallVector<Operation *> found;
  for (Block &block : function->getRegion(0)) {
    Operation *last = block.empty() ? nullptr : &block.back();
    if (last && last->getName().getStringRef().ends_with(".return"))
      found.push_back(last);
  }
  return found;
}

Operation *Function::openReturn() const {
  bool takesAny = isa<func::FuncOp>(function) || !function->isRegistered();
  SmallVector<Operation *> all = returns();
  return takesAny && function->getRegion(0).hasOneBlock() && all.size() == 1 ? all[0] : nullptr;
}

Value Function::addArgument(Value like) const {
  unsigned index = arguments().size();
  if (FunctionOpInterface known = withOwnEdits(function);
      known && succeeded(known.insertArgument(index, like.getType(), {}, like.getLoc())))
    return entry().getArgument(index);
  return entry().insertArgument(index, like.getType(), like.getLoc());
}

void Function::eraseArgument(BlockArgument argument) const {
  FunctionOpInterface known = withOwnEdits(function);
  if (!known || failed(known.eraseArgument(argument.getArgNumber())))
    entry().eraseArgument(argument.getArgNumber());
}

void Function::retype() const {
  SmallVector<Type> inputs(ValueRange(arguments()).getTypes());
  SmallVector<Operation *> exits = returns();
  if (auto low = dyn_cast<LLVM::LLVMFuncOp>(function)) {
    LLVM::LLVMFunctionType before = low.getFunctionType();
    Type result = exits.empty()                    ? before.getReturnType()
                  : exits[0]->getNumOperands() > 0 ? exits[0]->getOperand(0).getType()
                                                   : LLVM::LLVMVoidType::get(low.getContext());
    low.setFunctionType(LLVM::LLVMFunctionType::get(result, inputs, before.isVarArg()));
    if (low.getFunctionType() == before)
      return;
    low.removeArgAttrsAttr();
    low.removeResAttrsAttr();
    return;
  }
  if (auto known = dyn_cast<FunctionOpInterface>(function)) {
    SmallVector<Type> results(known.getResultTypes());
    if (!exits.empty())
      results = llvm::to_vector(exits.front()->getOperandTypes());
    Type after = known.cloneTypeWith(inputs, results);
    if (results.size() != known.getNumResults())
      known.removeResAttrsAttr();
    if (after)
      known.setFunctionTypeAttr(TypeAttr::get(after));
    return;
  }

  NamedAttrList properties = propertiesOf(function);
  TypeRange results = exits.empty() ? TypeRange() : TypeRange(exits.front()->getOperands());
  Attribute type = TypeAttr::get(FunctionType::get(function->getContext(), inputs, results));
  if (properties.set(typeKey, type) == type)
    return;
  properties.erase("arg_attrs");
  properties.erase("res_attrs");
  std::ignore =
      function->setPropertiesFromAttribute(properties.getDictionary(function->getContext()), {});
}

} // namespace tilescope
