// Hands MLIR's own IR to the def-use graph, with what only its dialects know of each op.
#include "core/text/structure/DefUse.h"

#include "core/base/Error.h"
#include "core/engine/graphs/GraphReader.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tilescope {
namespace {

using namespace mlir;
using Id = Structure::Id;
using Role = Structure::Role;

Role roleOf(Operation *op) {
  if (op->getNumRegions()) {
    if (op->hasTrait<OpTrait::IsIsolatedFromAbove>() && !op->hasTrait<OpTrait::SymbolTable>())
      return Role::Function;
    return isa<RegionBranchOpInterface, LoopLikeOpInterface>(op) ? Role::ControlFlow : Role::Plain;
  }
  if (op->getNumOperands())
    return Role::Plain;
  if (op->hasTrait<OpTrait::IsTerminator>())
    return Role::IdleEnd;
  bool isLeaf = op->getNumResults() == 1 && isPure(op) &&
                (op->hasTrait<OpTrait::ConstantLike>() || !op->getResult(0).getType().isIndex());
  return isLeaf ? Role::Leaf : Role::Plain;
}

std::string leafText(Operation *op) {
  Attribute constant;
  if (!matchPattern(op, m_Constant(&constant)))
    return op->getName().getStringRef().str();
  if (auto integer = dyn_cast<IntegerAttr>(constant))
    return llvm::toString(integer.getValue(), 10, integer.getValue().getBitWidth() > 1);
  if (auto real = dyn_cast<FloatAttr>(constant))
    return formatText("{0}", llvm::format("%g", real.getValueAsDouble()));
  return "";
}

class Translator {
public:
  explicit Translator(const PrintedModule &printed) : printed(printed) {
    addOp(printed.module(), Structure::none);
    for (auto [id, op, own] : llvm::enumerate(ops, ir.ops)) {
      for (Value operand : op->getOperands())
        own.operands.push_back(valueIds.lookup(operand));
      for (Block *successor : op->getSuccessors())
        ir.blocks[blockIds.lookup(successor)].predecessors.push_back(id);
    }
  }

  /// Names and types take time, so only the values that `scope` can see get them.
  void describeValuesIn(Id scope) {
    for (auto [value, own] : llvm::zip(values, ir.values)) {
      if (ir.ops[scope].role == Role::Function && own.op != scope && !ir.holds(scope, own.op))
        continue;
      own.name = keep(printed.printedNameOf(value));
      own.shownName = keep(printed.nameOf(value));
      auto [type, isNew] = types.try_emplace(value.getType());
      if (isNew)
        type->second = keep(formatText("{0}", value.getType()));
      own.type = type->second;
    }
  }

  Structure ir;

private:
  StringRef keep(StringRef text) { return text.copy(ir.strings); }

  Id addValue(Value value, Id op, Id block) {
    values.push_back(value);
    ir.values.push_back(
        {.op = op, .block = block, .line = printed.lineOf(value), .used = !value.use_empty()});
    return valueIds[value] = ir.values.size() - 1;
  }

  void addBlock(Block &block, Id owner, uint32_t region) {
    Id id = blockIds[&block] = ir.blocks.size();
    ir.ops[owner].blocks.push_back(id);
    ir.blocks.push_back({owner, region, block.isEntryBlock()});
    for (Value argument : block.getArguments())
      ir.blocks[id].arguments.push_back(addValue(argument, owner, id));
    for (Operation &op : block) {
      ir.blocks[id].ops.push_back(ir.ops.size());
      addOp(&op, owner);
    }
  }

  void addOp(Operation *op, Id parent) {
    Id id = ir.ops.size();
    ops.push_back(op);
    Structure::Op own{.name = op->getName().getStringRef(),
                      .role = roleOf(op),
                      .parent = parent,
                      .line = printed.lineOf(op)};
    if (own.role == Role::Leaf)
      own.constant = keep(leafText(op));
    if (op->getNumRegions()) {
      if (auto symbol = op->getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName()))
        own.symbol = symbol.getValue();
      for (NamedAttribute attribute : op->getDiscardableAttrs())
        own.attributes.emplace_back(attribute.getName().getValue(), "");
    }
    for (Value result : op->getResults())
      own.results.push_back(addValue(result, id, Structure::none));
    ir.ops.push_back(std::move(own));
    for (auto [number, region] : llvm::enumerate(op->getRegions()))
      for (Block &block : region)
        addBlock(block, id, number);
    ir.ops[id].end = ir.ops.size();
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      for (Value argument : loop.getRegionIterArgs())
        ir.values[valueIds.lookup(argument)].carried = true;
  }

  const PrintedModule &printed;
  std::vector<Operation *> ops;
  std::vector<Value> values;
  DenseMap<Value, Id> valueIds;
  DenseMap<Block *, Id> blockIds;
  DenseMap<Type, StringRef> types;
};

llvm::Expected<Graph> readDefUse(const PrintedModule &printed, const GraphRequest &request,
                                 Replay &) {
  Translator translator(printed);
  translator.describeValuesIn(functionAt(translator.ir, request.printedLine));
  return defUseGraph(translator.ir, Snapshot(printed.namedText().text),
                     {request.printedLine, request.nodeLimit, request.folded, request.opened});
}

Registered<GraphReader> reader({"def-use", 0, nullptr, readDefUse});

} // namespace
} // namespace tilescope
