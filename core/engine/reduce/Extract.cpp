#include "core/engine/Naming.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/execute/Entry.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/reduce/Reducing.h"
#include "core/engine/reduce/Specimen.h"
#include "core/engine/reduce/Surgery.h"

#include "mlir/IR/Verifier.h"

namespace tilescope {
namespace {

/// The outermost ops of functions that start on the lines.
std::vector<mlir::Operation *> opsOnLines(mlir::ModuleOp module, const SourceNames &names,
                                          const ExtractRequest &request) {
  PrintedModule printed(module, names);
  auto linesOf = [&](mlir::Operation *op) {
    if (request.printed)
      return std::pair(printed.lineOf(op), printed.lineOf(op));
    // A file that spells out its locations has other lines in them than its own.
    if (const SourceNames::Written *written = printed.naming().origins.of(op).written)
      return std::pair(written->line, written->lastLine);
    uint32_t line = sourcePosition(op->getLoc()).line;
    return std::pair(line, line);
  };
  std::vector<mlir::Operation *> ops;
  module.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    auto [first, last] = linesOf(op);
    bool isChosen = last >= request.firstLine && first <= request.lastLine &&
                    !op->hasTrait<mlir::OpTrait::IsTerminator>() && Function::around(op);
    if (isChosen)
      ops.push_back(op);
    return isChosen ? mlir::WalkResult::skip() : mlir::WalkResult::advance();
  });
  // A pass moves constants to the top of the function, and they come along where they are needed.
  auto isConstant = [](mlir::Operation *op) { return op->hasTrait<mlir::OpTrait::ConstantLike>(); };
  if (!llvm::all_of(ops, isConstant))
    std::erase_if(ops, isConstant);
  return ops;
}

/// The ops of one block that hold all of `ops`, or none.
std::vector<mlir::Operation *> inOneBlock(llvm::ArrayRef<mlir::Operation *> ops) {
  mlir::Block *block = ops.front()->getBlock();
  auto holdsAll = [&] {
    return llvm::all_of(ops,
                        [&](mlir::Operation *op) { return block->findAncestorOpInBlock(*op); });
  };
  while (!holdsAll()) {
    if (Function::of(block->getParentOp()))
      return {};
    block = block->getParentOp()->getBlock();
  }
  llvm::SetVector<mlir::Operation *> outer;
  for (mlir::Operation *op : ops)
    outer.insert(block->findAncestorOpInBlock(*op));
  return {outer.begin(), outer.end()};
}

} // namespace

llvm::Expected<ExtractRequest::Answer> extractOps(Replay &replay, const ExtractRequest &request) {
  Specimen specimen{.names = &replay.sourceNames()};
  if (llvm::Error error = moduleAt(replay, request.step).moveInto(specimen.module))
    return error;
  mlir::ModuleOp module = *specimen.module;
  std::string lines = request.firstLine == request.lastLine
                          ? formatText("line {0}", request.firstLine)
                          : formatText("lines {0} to {1}", request.firstLine, request.lastLine);
  if (request.printed)
    lines.insert(0, "printed ");
  std::vector<mlir::Operation *> ops = opsOnLines(module, *specimen.names, request);
  if (ops.empty())
    return makeError("in step {0}, no op of a function's body starts on {1}", request.step.text(),
                     lines);
  ops = inOneBlock(ops);
  if (ops.empty())
    return makeError("{0} reach into several functions or blocks; choose ops of one", lines);

  Function function = *Function::around(ops.front());
  if (function.returns().empty())
    return makeError("the function that holds {0} never returns", lines);
  isolate(module, ops);
  eraseSchedules(module);
  // A runner takes `main` for a whole program.
  if (symbolNameOf(function.op()) == "main")
    mlir::SymbolTable::setSymbolName(function.op(), "extracted");
  if (std::string flaw = verificationError(module); !flaw.empty())
    return makeError("the ops on {0} cannot stand alone: {1}", lines, flaw);
  return ExtractRequest::Answer{specimen.text(), ops.size(), symbolNameOf(function.op()).str(),
                                static_cast<uint32_t>(function.arguments().size()),
                                function.returns().front()->getNumOperands()};
}

} // namespace tilescope
