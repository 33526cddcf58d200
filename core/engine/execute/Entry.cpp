#include "core/engine/execute/Entry.h"

#include "core/base/Error.h"
#include "core/engine/execute/Lowering.h"
#include "core/engine/targets/TargetHooks.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringSet.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;

namespace tilescope {
namespace {

bool isSchedule(Operation *op) { return op->getName().getDialectNamespace() == "transform"; }

SmallVector<FunctionOpInterface> definedFunctions(ModuleOp module) {
  SmallVector<FunctionOpInterface> functions;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op);
        function && !isSchedule(op) && !function.isExternal())
      functions.push_back(function);
    return op->hasTrait<OpTrait::SymbolTable>() && !isSchedule(op) ? WalkResult::advance()
                                                                   : WalkResult::skip();
  });
  return functions;
}

bool isKernel(Operation *function) { return isa<gpu::GPUModuleOp>(function->getParentOp()); }

llvm::Expected<Parameter> readParameter(Type type, std::string name, const Target &target) {
  Parameter parameter{std::move(name), debugString(type)};
  auto refuse = [&](const char *why) {
    return makeError("{0} is {1}: {2}", parameter.name, parameter.typeText, why);
  };
  std::optional<ElementType> element = elementTypeOf(type);
  if (!element)
    return refuse("data can be made for scalars, vectors, tensors and memrefs of real numbers and "
                  "of integers of 1, 8, 16, 32 or 64 bits");
  parameter.type = *element;
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return parameter;

  parameter.kind = isa<VectorType>(type)   ? ValueKind::Vector
                   : isa<TensorType>(type) ? ValueKind::Tensor
                                           : ValueKind::MemRef;
  parameter.unranked = !shaped.hasRank();
  if (shaped.hasRank())
    parameter.shape = shaped.getShape();
  if (auto vector = dyn_cast<VectorType>(type))
    for (auto [extent, scalable] : llvm::zip(parameter.shape, vector.getScalableDims()))
      extent *= scalable ? target.svlBits / 128 : 1;
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding() &&
      tensor.getEncoding().getDialect().getNamespace() == "sparse_tensor")
    return refuse("no data is made for a sparse tensor");
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.getLayout().isIdentity()) {
    SmallVector<int64_t> strides;
    auto backwards = [](int64_t stride) { return stride < 0 && ShapedType::isStatic(stride); };
    if (failed(memref.getStridesAndOffset(strides, parameter.offset)) ||
        llvm::any_of(strides, backwards))
      return refuse("its layout is not one of forward strides");
    parameter.strides.assign(strides.begin(), strides.end());
  }
  return parameter;
}

/// Dimensions of arguments that one loop of a structured op runs over must be equally long.
void groupSizes(FunctionOpInterface function, Signature &signature) {
  SmallVector<uint32_t> firstOf{0};
  for (const Parameter &argument : signature.arguments)
    firstOf.push_back(firstOf.back() + argument.shape.size());
  llvm::IntEqClasses groups(firstOf.back());
  SmallVector<linalg::LinalgOp> users(function.getFunctionBody().getOps<linalg::LinalgOp>());
  for (linalg::LinalgOp op : users) {
    llvm::SmallDenseMap<AffineExpr, uint32_t> dimensionOfLoop;
    for (OpOperand &operand : op->getOpOperands()) {
      std::optional<uint32_t> argument = argumentBehind(operand.get());
      ArrayRef<AffineExpr> loops = op.getMatchingIndexingMap(&operand).getResults();
      if (!argument || loops.size() != signature.arguments[*argument].shape.size())
        continue;
      for (auto [axis, loop] : llvm::enumerate(loops))
        if (uint32_t dimension = firstOf[*argument] + axis; isa<AffineDimExpr>(loop))
          groups.join(dimension, dimensionOfLoop.try_emplace(loop, dimension).first->second);
    }
  }
  for (auto [argument, first] : llvm::zip(signature.arguments, firstOf))
    for (size_t axis = 0; axis < argument.shape.size(); ++axis)
      argument.sizeGroups.push_back(groups.findLeader(first + axis));
  signature.sizesIndependent = llvm::all_of(function.getFunctionBody().getOps(), [](Operation &op) {
    return isa<linalg::LinalgOp, arith::ConstantOp, func::ReturnOp>(op);
  });
}

/// For a result whose way back to an argument is hidden: the last argument that could hold it.
std::optional<uint32_t> lastArgumentLike(const Parameter &result, const Signature &signature) {
  std::optional<uint32_t> found;
  for (auto [index, argument] : llvm::enumerate(signature.arguments))
    if (argument.inMemory() && argument.type == result.type && argument.shape == result.shape)
      found = index;
  return found;
}

LaunchSize declaredLaunchSize(Operation *kernel) {
  LaunchSize size;
  for (auto [name, extents] :
       {std::pair("known_grid_size", &size.grid), std::pair("known_block_size", &size.block)})
    if (auto known = kernel->getAttrOfType<DenseI32ArrayAttr>(name); known && known.size() == 3)
      llvm::copy(known.asArrayRef(), extents->begin());
  return size;
}

/// Adds a host function that launches the kernel, which a step may have left only in a binary.
void addLauncher(ModuleOp host, Operation *device, const Signature &signature) {
  MLIRContext *context = host.getContext();
  context->loadDialect<func::FuncDialect, arith::ArithDialect>();
  SmallVector<Type> types;
  for (const Parameter &argument : signature.arguments)
    types.push_back(parseType(argument.typeText, context));
  auto builder = ImplicitLocOpBuilder::atBlockEnd(device->getLoc(), host.getBody());
  host->setAttr(gpu::GPUDialect::getContainerModuleAttrName(), builder.getUnitAttr());
  SmallVector<Type> given = types;
  for (const TargetHooks &target : allTargetHooks())
    if (target.kernels)
      llvm::transform(given, given.begin(), target.kernels->hostType);
  auto launcher =
      func::FuncOp::create(builder, calledName(signature), builder.getFunctionType(given, {}));
  builder.setInsertionPointToStart(launcher.addEntryBlock());
  SmallVector<Value> operands(launcher.getArguments());
  for (auto [operand, type] : llvm::zip(operands, types))
    if (operand.getType() != type)
      operand = UnrealizedConversionCastOp::create(builder, type, operand).getResult(0);
  auto constants = [&](const std::array<int64_t, 3> &extents) {
    auto constant = [&](int axis) {
      return arith::ConstantIndexOp::create(builder, extents[axis]);
    };
    return gpu::KernelDim3{constant(0), constant(1), constant(2)};
  };
  gpu::KernelDim3 grid = constants(signature.launch->grid),
                  block = constants(signature.launch->block);
  auto kernel = SymbolRefAttr::get(SymbolTable::getSymbolName(device),
                                   FlatSymbolRefAttr::get(context, signature.entry));
  gpu::LaunchFuncOp::create(builder, kernel, grid, block, Value(), operands, Value());
  func::ReturnOp::create(builder);
}

} // namespace

std::optional<ElementType> elementTypeOf(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (element.isIndex())
    return ElementType::I64;
  return typeNamed(StringRef(debugString(element)).ltrim('s'));
}

FunctionOpInterface findFunction(ModuleOp module, StringRef name) {
  FunctionOpInterface found;
  for (FunctionOpInterface function : definedFunctions(module))
    if (function.getName() == name && (!found || isKernel(found)))
      found = function;
  return found;
}

static llvm::StringSet<> calledAmong(ArrayRef<FunctionOpInterface> functions) {
  llvm::StringSet<> called;
  for (FunctionOpInterface function : functions)
    function.getFunctionBody().walk([&](Operation *op) {
      op->getAttrDictionary().walk([&](SymbolRefAttr symbol) {
        if (symbol.getLeafReference() != function.getName() ||
            !symbol.getNestedReferences().empty())
          called.insert(symbol.getLeafReference());
      });
    });
  return called;
}

std::vector<CallableFunction> callableFunctions(ModuleOp module) {
  std::vector<CallableFunction> callable;
  llvm::StringSet<> listed;
  for (const std::string &name : entryCandidates(module))
    callable.push_back({listed.insert(name).first->first().str()});
  SmallVector<FunctionOpInterface> functions = definedFunctions(module);
  llvm::StringSet<> called = calledAmong(functions);
  for (FunctionOpInterface function : functions) {
    StringRef name = function.getName();
    bool isCalled = called.contains(name);
    if (function.isPublic() && !name.starts_with("_mlir_ciface_") &&
        !(isCalled && isKernel(function)) && listed.insert(name).second)
      callable.push_back({name.str(), isCalled});
  }
  return callable;
}

std::vector<std::string> entryCandidates(ModuleOp module) {
  if (findFunction(module, "main"))
    return {"main"};
  SmallVector<FunctionOpInterface> functions = definedFunctions(module);
  llvm::StringSet<> called = calledAmong(functions);
  auto rank = [](FunctionOpInterface function) {
    return std::pair(!function.isPublic(), function.getName() != "entry");
  };
  llvm::stable_sort(functions, [&](auto a, auto b) { return rank(a) < rank(b); });
  std::vector<std::string> names;
  for (FunctionOpInterface function : functions)
    if (!function.getName().starts_with("_mlir_ciface_") &&
        (function.isPublic() || names.empty()) && called.insert(function.getName()).second)
      names.push_back(function.getName().str());
  return names;
}

std::optional<uint32_t> argumentBehind(Value value) {
  while (auto result = dyn_cast<OpResult>(value)) {
    Operation *op = result.getOwner();
    auto loop = dyn_cast<LoopLikeOpInterface>(op);
    if (auto destinationStyle = dyn_cast<DestinationStyleOpInterface>(op))
      value = destinationStyle.getTiedOpOperand(result)->get();
    else if (loop && loop.getInits().size() == op->getNumResults())
      value = loop.getInits()[result.getResultNumber()];
    else if (isa<tensor::CastOp, memref::CastOp>(op))
      value = op->getOperand(0);
    else
      return std::nullopt;
  }
  Block *block = cast<BlockArgument>(value).getOwner();
  if (!isa<FunctionOpInterface>(block->getParentOp()) || !block->isEntryBlock())
    return std::nullopt;
  return cast<BlockArgument>(value).getArgNumber();
}

llvm::Expected<Signature> readSignature(ModuleOp module, StringRef entry, const Target &target) {
  entry.consume_front("@");
  std::vector<std::string> candidates = entryCandidates(module);
  if (candidates.empty())
    return makeError("the input defines no function to run");
  FunctionOpInterface function = findFunction(module, entry.empty() ? candidates.front() : entry);
  if (!function)
    return makeError("the input defines no function @{0}; try @{1}", entry,
                     llvm::join(ArrayRef(candidates).take_front(8), ", @"));

  Signature signature{function.getName().str()};
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (llvm::Error error = readParameter(type, formatText("%arg{0}", index), target)
                                .moveInto(signature.arguments.emplace_back()))
      return error;
  for (auto [index, argument] : llvm::enumerate(signature.arguments))
    if (auto writable = function.getArgAttrOfType<BoolAttr>(index, "bufferization.writable"))
      argument.readOnly = argument.kind == ValueKind::Tensor && !writable.getValue();
  Operation *exit = function.getFunctionBody().back().getTerminator();
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    Parameter &result = signature.results.emplace_back();
    if (llvm::Error error =
            readParameter(type, formatText("result {0}", index), target).moveInto(result))
      return error;
    if (result.inMemory() && isa<func::ReturnOp>(exit))
      result.destination = argumentBehind(exit->getOperand(index));
    if (result.inMemory() && !result.destination)
      result.destination = lastArgumentLike(result, signature);
  }
  groupSizes(function, signature);
  if (isKernel(function))
    signature.launch = declaredLaunchSize(function);
  return signature;
}

llvm::Error checkStillTakes(FunctionOpInterface function, const Signature &signature) {
  if (isa<LLVM::LLVMFuncOp>(function))
    return llvm::Error::success();
  for (auto [type, argument] : llvm::zip(function.getArgumentTypes(), signature.arguments)) {
    auto shaped = dyn_cast<ShapedType>(type);
    bool reshaped = argument.inMemory() && !argument.unranked && shaped && shaped.hasRank() &&
                    failed(verifyCompatibleShape(shaped.getShape(), argument.shape));
    if (reshaped || elementTypeOf(type) != argument.type)
      return makeError("{0} has changed from {1} to {2}", argument.name, argument.typeText,
                       debugString(type));
  }
  return llvm::Error::success();
}

std::vector<Parameter> readGlobals(FunctionOpInterface entry, const Target &target) {
  auto isUsedByOthers = [&](memref::GlobalOp global) {
    return llvm::any_of(entry->getParentRegion()->getOps<FunctionOpInterface>(),
                        [&](FunctionOpInterface other) {
                          return other != entry && other.isPublic() &&
                                 !SymbolTable::symbolKnownUseEmpty(global, other.getOperation());
                        });
  };
  std::vector<Parameter> globals;
  for (auto global : entry->getParentRegion()->getOps<memref::GlobalOp>())
    if (!global.getConstant() && !global.isExternal() &&
        global.getType().getLayout().isIdentity() && (global.isPublic() || isUsedByOthers(global)))
      if (auto read = llvm::expectedToOptional(
              readParameter(global.getType(), ("@" + global.getName()).str(), target)))
        globals.push_back(std::move(*read));
  return globals;
}

std::vector<External> readExternals(FunctionOpInterface entry, const Target &target) {
  std::vector<External> externals;
  for (auto function : entry->getParentRegion()->getOps<FunctionOpInterface>()) {
    if (!function.isExternal())
      continue;
    External external{function.getName().str()};
    auto read = [&](ArrayRef<Type> types, std::vector<Parameter> &parameters) {
      return llvm::all_of(types, [&](Type type) {
        return !llvm::errorToBool(
            readParameter(type, "", target).moveInto(parameters.emplace_back()));
      });
    };
    auto hasFixedShape = [](const Parameter &result) {
      return !result.unranked && result.strides.empty() &&
             !ShapedType::isDynamicShape(result.shape);
    };
    if (read(function.getArgumentTypes(), external.arguments) &&
        read(function.getResultTypes(), external.results) &&
        llvm::all_of(external.results, hasFixedShape))
      externals.push_back(std::move(external));
  }
  return externals;
}

void eraseSchedules(ModuleOp module) {
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    auto nested = dyn_cast<ModuleOp>(op);
    if (nested)
      eraseSchedules(nested);
    if (isSchedule(&op) || (nested && nested.getBody()->empty())) {
      op.dropAllUses();
      op.erase();
    }
  }
}

std::string calledName(const Signature &signature) {
  return signature.launch ? "tilescope_launch_" + signature.entry : signature.entry;
}

llvm::Expected<ModuleOp> isolateEntry(ModuleOp module, const Signature &signature) {
  eraseSchedules(module);
  Operation *home = nullptr;
  if (FunctionOpInterface function = findFunction(module, signature.entry)) {
    if (llvm::Error error = checkStillTakes(function, signature))
      return error;
    home = function->getParentOp();
    if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*function))
      kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), UnitAttr::get(module.getContext()));
  } else if (signature.launch) {
    module.walk([&](gpu::BinaryOp binary) { home = binary; });
  }
  if (!home)
    return makeError("@{0} is gone", signature.entry);
  auto host = isa<ModuleOp>(home) ? cast<ModuleOp>(home) : home->getParentOfType<ModuleOp>();
  if (signature.launch)
    addLauncher(host, home, signature);

  auto isKept = [&](StringRef name) {
    auto isNamed = [&](const Parameter &global) { return global.name == ("@" + name).str(); };
    return name == calledName(signature) || llvm::any_of(signature.globals, isNamed);
  };
  for (Operation &op : llvm::make_early_inc_range(*host.getBody())) {
    if (isa<ModuleOp>(op))
      op.erase();
    // A launch names a kernel inside its binary, which symbol-dce does not count as a use.
    else if (auto symbol = dyn_cast<SymbolOpInterface>(op); symbol && !isa<gpu::BinaryOp>(op))
      symbol.setVisibility(isKept(symbol.getName()) ? SymbolTable::Visibility::Public
                                                    : SymbolTable::Visibility::Private);
  }
  if (llvm::Error error = runPasses(host, {"symbol-dce"}))
    return error;
  return host;
}

} // namespace tilescope
