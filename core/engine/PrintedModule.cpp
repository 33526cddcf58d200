#include "core/engine/PrintedModule.h"

#include "core/engine/HiddenWeights.h"
#include "core/engine/Naming.h"
#include "core/engine/TwinAliases.h"

#include "mlir/IR/OpDefinition.h"

namespace tilescope {

static std::string printWith(mlir::Operation *op, mlir::AsmState &state) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // The printer writes a few bytes at a time, which an unbuffered stream makes slow.
  stream.SetBufferSize(1 << 16);
  op->print(stream, state);
  stream << '\n';
  stream.flush();
  return text;
}

std::string printIr(mlir::Operation *op, const mlir::OpPrintingFlags &flags) {
  HiddenWeights weights(op);
  mlir::AsmState state(op, flags);
  return weights.withStandIns(printWith(op, state));
}

/// Every value below `block`, in an order that only the structure decides.
static std::vector<mlir::Value> allValues(mlir::Block &block) {
  std::vector<mlir::Value> values;
  block.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    llvm::append_range(values, op->getResults());
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &nested : region)
        llvm::append_range(values, nested.getArguments());
  });
  return values;
}

static const SourceNames noNames;

PrintedModule::PrintedModule(mlir::ModuleOp module, const mlir::OpPrintingFlags &flags)
    : PrintedModule(module, noNames, flags) {}

PrintedModule::~PrintedModule() = default;

PrintedModule::PrintedModule(mlir::ModuleOp module, const SourceNames &source,
                             const mlir::OpPrintingFlags &flags)
    : root(module), source(source), state(module, flags, &positions) {
  HiddenWeights weights(module);
  printed = weights.withStandIns(printWith(module, state));
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    auto position = positions.find(op);
    if (position != positions.end() &&
        (opsByLine.empty() || opsByLine.back().first < position->second.first))
      opsByLine.emplace_back(position->second.first, op);
  });
}

uint32_t PrintedModule::lineOf(mlir::Operation *op) const {
  for (; op; op = op->getParentOp())
    if (auto position = positions.find(op); position != positions.end())
      return position->second.first;
  return 0;
}

uint32_t PrintedModule::lineOf(mlir::Value value) const {
  mlir::Operation *definer = value.getDefiningOp();
  return lineOf(definer ? definer : value.getParentBlock()->getParentOp());
}

mlir::Operation *PrintedModule::opAt(uint32_t line) const {
  auto after =
      llvm::partition_point(opsByLine, [&](const auto &entry) { return entry.first <= line; });
  return after == opsByLine.begin() ? nullptr : std::prev(after)->second;
}

const Naming &PrintedModule::naming() const {
  if (!chosenNames)
    chosenNames = std::make_unique<Naming>(*this, source);
  return *chosenNames;
}

AliasedText PrintedModule::namedText(OtherAliases others) const {
  auto isKnown = [&](llvm::StringRef dialect) {
    return root->getContext()->getLoadedDialect(dialect) != nullptr;
  };
  AliasedText named = withAliases(source.isEmpty() ? printed : naming().renamedText(),
                                  source.aliases, isKnown, others);
  return source.hasTwinAliases ? withOwnTwins(std::move(named), *this) : named;
}

std::string PrintedModule::standaloneText() const {
  AliasedText named = namedText();
  return withDefinitions(named.text, named.aliases);
}

bool PrintedModule::shows(mlir::BlockArgument argument) const {
  // An isolated op may print its region's arguments under the names of its operands.
  mlir::Operation *owner = argument.getOwner()->getParentOp();
  unsigned number = argument.getArgNumber();
  return !owner->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() ||
         number >= owner->getNumOperands() ||
         printedNameOf(argument) != printedNameOf(owner->getOperand(number));
}

std::string PrintedModule::aliasOf(llvm::StringRef spelling) const {
  auto found = std::ranges::find(source.aliases, spelling, &Alias::text);
  return found == source.aliases.end() || spelling.empty() ? "" : found->name;
}

std::string PrintedModule::nameOf(mlir::Value value) const {
  llvm::StringRef name = source.isEmpty() ? "" : naming().of(value);
  return name.empty() ? printedNameOf(value) : name.str();
}

std::string PrintedModule::printedNameOf(mlir::Value value) const {
  std::string name;
  llvm::raw_string_ostream stream(name);
  value.printAsOperand(stream, state);
  return name;
}

/// `%5` also means `%5#0`, and the `%` may be left out.
static bool sameName(llvm::StringRef actual, llvm::StringRef wanted) {
  actual.consume_front("%");
  wanted.consume_front("%");
  return actual == wanted || (actual.consume_back("#0") && actual == wanted);
}

llvm::SmallVector<mlir::Value> PrintedModule::valuesNamed(llvm::StringRef name,
                                                          uint32_t line) const {
  llvm::SmallVector<mlir::Value> values =
      valuesWhere([&](mlir::Value value) { return sameName(printedNameOf(value), name); }, line);
  return values.empty() ? valuesNamedInSource(name, line) : values;
}

llvm::SmallVector<mlir::Value> PrintedModule::valuesNamedInSource(llvm::StringRef name,
                                                                  uint32_t line) const {
  if (source.isEmpty())
    return {};
  return valuesWhere([&](mlir::Value value) { return sameName(naming().of(value), name); }, line);
}

llvm::SmallVector<mlir::Value>
PrintedModule::valuesWhere(llvm::function_ref<bool(mlir::Value)> matches, uint32_t line) const {
  mlir::Operation *at = line ? opAt(line) : nullptr;
  if (!at)
    return llvm::filter_to_vector(allValues(*module().getBody()), matches);

  // Sibling regions reuse names, so look from the op outwards.
  for (; at; at = at->getParentOp()) {
    llvm::SmallVector<mlir::Value> nearby = llvm::to_vector_of<mlir::Value>(at->getResults());
    llvm::append_range(nearby, at->getOperands());
    for (mlir::Region &region : at->getRegions())
      for (mlir::Block &block : region) {
        llvm::append_range(nearby, block.getArguments());
        for (mlir::Operation &op : block)
          llvm::append_range(nearby, op.getResults());
      }
    if (auto *found = llvm::find_if(nearby, matches); found != nearby.end())
      return {*found};
  }
  return {};
}

} // namespace tilescope
