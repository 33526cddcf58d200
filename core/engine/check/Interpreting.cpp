#include "core/engine/check/Interpreting.h"

#include "core/engine/execute/Entry.h"
#include "core/engine/execute/Lowering.h"

using namespace mlir;

namespace tilescope {
namespace {

constexpr llvm::StringLiteral hiddenPrefix("hidden.");

/// Replaces an op that has no regions by one that differs only in its name.
void rename(Operation *op, StringRef name) {
  OperationState state(op->getLoc(), name, op->getOperands(), op->getResultTypes(),
                       op->getAttrDictionary().getValue());
  op->replaceAllUsesWith(OpBuilder(op).create(state));
  op->erase();
}

bool isTosa(Operation *op) { return op->getName().getDialectNamespace() == "tosa"; }

/// Lowers the TOSA ops that have no meaning of our own. The others are hidden from the passes.
llvm::Error lowerOtherTosaOps(ModuleOp module) {
  module.getContext()->allowUnregisteredDialects();
  module.walk([](Operation *op) {
    if (isTosa(op) && reference::hasMeaning(op) && op->getNumOperands() > 0)
      rename(op, (hiddenPrefix + op->getName().getStringRef()).str());
  });
  if (llvm::Error error = lowerTosa(module))
    return error;
  module.walk([](Operation *op) {
    if (StringRef name = op->getName().getStringRef(); name.consume_front(hiddenPrefix))
      rename(op, name);
  });
  return llvm::Error::success();
}

} // namespace

InterpretedStep::InterpretedStep(ModuleOp step, const Setup &setup) : module(step), setup(setup) {
  module.walk([&](Operation *op) {
    if (isTosa(op) && !reference::hasMeaning(op) &&
        !llvm::is_contained(lowered, op->getName().getStringRef()))
      lowered.push_back(op->getName().getStringRef().str());
  });
  if (lowered.empty())
    return;
  copy = module.clone();
  if (!llvm::errorToBool(lowerOtherTosaOps(*copy)))
    module = *copy;
}

OpPlace InterpretedStep::placeOf(Operation *op) {
  SourcePosition position = sourcePosition(op->getLoc());
  OpPlace place{op->getName().getStringRef().str(),
                unlessInput(position.file).empty() ? position.line : 0};
  if (isTextOfStep(position.file))
    std::tie(place.line, place.printedLine) = std::pair(0, position.line);
  else if (!copy)
    place.printedLine = (printed ? *printed : printed.emplace(module)).lineOf(op);
  return place;
}

llvm::Expected<std::unique_ptr<reference::Interpreter>>
InterpretedStep::interpreter(reference::Options options) {
  const Signature &signature = setup.experiment.signature;
  if (signature.launch)
    return makeError("a GPU kernel has no meaning in the reference");
  FunctionOpInterface function = findFunction(module, signature.entry);
  if (!function)
    return makeError("@{0} is gone", signature.entry);
  if (llvm::Error error = checkStillTakes(function, signature))
    return error;
  if (holdsOps(module, {"llvm.mlir.global_ctors"}))
    return makeError("constructors of globals have no meaning in the reference");
  options.vscale = setup.target.svlBits / 128;
  return reference::Interpreter::create(function, signature, options,
                                        [this](Operation *op) { return placeOf(op); });
}

std::vector<OpPlace> InterpretedStep::neverRan(const reference::Interpreter &interpreter) {
  std::vector<OpPlace> places;
  for (Block *block : interpreter.blocksNeverRun()) {
    Operation *parent = block->getParentOp();
    bool isIdle = llvm::hasSingleElement(*block) && block->front().getNumOperands() == 0;
    if (isIdle)
      continue;
    OpPlace &place = places.emplace_back(placeOf(block->isEntryBlock() ? parent : &block->front()));
    if (!block->isEntryBlock())
      place.op = "the block of " + place.op;
    else if (auto function = dyn_cast<FunctionOpInterface>(parent))
      place.op = ("@" + function.getName()).str();
    else if (StringRef(place.op).ends_with(".if"))
      place.op = formatText("the {0} branch of {1}",
                            block->getParent()->getRegionNumber() ? "else" : "then", place.op);
    else
      place.op = (parent->getNumRegions() > 1 ? "a branch of " : "the body of ") + place.op;
  }
  return places;
}

} // namespace tilescope
