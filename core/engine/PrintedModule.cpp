#include "core/engine/PrintedModule.h"

#include "llvm/Support/SourceMgr.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"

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
  mlir::AsmState state(op, flags);
  return printWith(op, state);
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

PrintedModule::PrintedModule(mlir::ModuleOp module, const mlir::OpPrintingFlags &flags)
    : root(module), state(module, flags, &positions), printed(printWith(module, state)) {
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

std::string PrintedModule::nameOf(mlir::Value value) const {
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
  auto matches = [&](mlir::Value value) { return sameName(nameOf(value), name); };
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

/// How the parsed text spells `value`.
static std::string spelling(mlir::Value value, const mlir::AsmParserState &parsed) {
  auto textOf = [](llvm::SMRange range) {
    return range.isValid() ? std::string(range.Start.getPointer(), range.End.getPointer()) : "";
  };
  if (auto argument = mlir::dyn_cast<mlir::BlockArgument>(value)) {
    const auto *block = parsed.getBlockDef(argument.getOwner());
    bool known = block && argument.getArgNumber() < block->arguments.size();
    return known ? textOf(block->arguments[argument.getArgNumber()].loc) : "";
  }
  unsigned number = mlir::cast<mlir::OpResult>(value).getResultNumber();
  if (const auto *op = parsed.getOpDef(value.getDefiningOp()))
    for (const auto &group : llvm::reverse(op->resultGroups))
      if (group.startIndex <= number)
        return textOf(group.definition.loc) + "#" + std::to_string(number - group.startIndex);
  return "";
}

llvm::SmallVector<mlir::Value> PrintedModule::valuesNamedInSource(const Source &source,
                                                                  llvm::StringRef name) const {
  auto buffer = llvm::MemoryBuffer::getMemBuffer(source.bytes, source.name);
  if (isBytecode(source.bytes))
    return {};
  llvm::SourceMgr buffers;
  buffers.AddNewSourceBuffer(std::move(buffer), {});

  // A context of its own keeps the file's resources from being defined twice.
  mlir::MLIRContext context(root->getContext()->getDialectRegistry(),
                            mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  mlir::FallbackAsmResourceMap resources;
  mlir::AsmParserState parsed;
  mlir::Block block;
  mlir::ParserConfig config(&context, /*verifyAfterParse=*/false, &resources);
  if (mlir::failed(mlir::parseAsmSourceFile(buffers, &block, config, &parsed)))
    return {};

  llvm::SmallVector<mlir::Value> found;
  std::vector<mlir::Value> written = allValues(block), loaded = allValues(*module().getBody());
  for (auto [asWritten, asLoaded] : llvm::zip(written, loaded))
    if (sameName(spelling(asWritten, parsed), name))
      found.push_back(asLoaded);
  return found;
}

} // namespace tilescope
