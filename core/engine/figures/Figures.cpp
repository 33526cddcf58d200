// Reads figures by showing ops, values or typed text to every reader.
#include "core/engine/figures/Figures.h"

#include "core/engine/TwinAliases.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/measure/LoopCards.h"
#include "core/engine/targets/TargetHooks.h"
#include "passes/version/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "mlir/AsmParser/AsmParser.h"

namespace tilescope {
namespace {

using Figures = std::vector<Figure>;

/// Gathers figures, each once, in the order in which things are read.
class Collector {
public:
  Collector(const Program &program, const PrintedModule &printed)
      : sink(program, &printed), printed(printed) {}

  void readValue(mlir::Value value) {
    for (const FigureReader &reader : figureReaders())
      if (reader.ofValue)
        reader.ofValue(value, sink);
    if (!sink.figures.empty())
      take(printed.lineOf(value), value.getLoc(), value);
  }

  void readOp(mlir::Operation *op) {
    for (const FigureReader &reader : figureReaders())
      if (reader.ofOp)
        reader.ofOp(op, sink);
    if (!sink.figures.empty())
      take(printed.lineOf(op), op->getLoc(),
           op->getNumResults() ? op->getResult(0) : mlir::Value());
  }

  /// The op and the values that it defines.
  void readDefinitions(mlir::Operation *op) {
    readOp(op);
    for (mlir::Value result : op->getResults())
      readValue(result);
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        for (mlir::Value argument : block.getArguments())
          readValue(argument);
  }

  void readSelected(llvm::ArrayRef<mlir::Operation *> ops) {
    for (mlir::Operation *op : ops)
      readDefinitions(op);
    if (ops.size() > 1)
      sortByInterest(figures);
    for (mlir::Operation *op : ops)
      for (mlir::Value operand : op->getOperands())
        readValue(operand);
    llvm::SetVector<mlir::Operation *> around;
    for (mlir::Operation *op : ops)
      while ((op = op->getParentOp()))
        around.insert(op);
    for (mlir::Operation *op : around)
      readOp(op);
  }

  void readAll() {
    printed.module()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      readDefinitions(op);
      return figures.size() < 10 * figureLimit ? mlir::WalkResult::advance()
                                               : mlir::WalkResult::interrupt();
    });
    sortByInterest(figures);
  }

  FigureSink sink;
  Figures figures;

private:
  void take(uint32_t printedLine, mlir::Location location, mlir::Value value) {
    sortByInterest(sink.figures);
    for (Figure &figure : std::exchange(sink.figures, {})) {
      if (!seen.insert(figure.kind + figure.data).second)
        continue;
      figure.printedLine = printedLine;
      figure.line = sourcePosition(location).line;
      figure.value = value ? printed.printedNameOf(value) : "";
      figures.push_back(std::move(figure));
    }
  }

  const PrintedModule &printed;
  llvm::StringSet<> seen;
};

llvm::Expected<Figures> figuresOrRefusal(Figures figures, const FigureSink &sink) {
  if (figures.empty() && !sink.refusals.empty())
    return makeError("{0}", sink.refusals.front());
  figures.resize(std::min(figures.size(), figureLimit));
  return figures;
}

llvm::Expected<llvm::SmallVector<mlir::Value>> findValues(const FigureRequest &request,
                                                          const PrintedModule &printed) {
  llvm::SmallVector<mlir::Value> values;
  if (request.sourceNames && request.step == StepRef())
    values = printed.valuesNamedInSource(request.value);
  if (values.empty())
    values = printed.valuesNamed(request.value, request.printedLine);
  if (values.empty())
    return makeError("step {0} has no value {1}", request.step.text(), request.value);
  if (!request.line)
    return values;
  // Of several values of one name, a line means the last that is defined on it or before it.
  auto distance = [&](mlir::Value value) {
    return request.line - sourcePosition(value.getLoc()).line;
  };
  return llvm::SmallVector<mlir::Value>{*std::ranges::min_element(values, {}, distance)};
}

} // namespace

llvm::Expected<Figures> readFigures(Replay &replay, const FigureRequest &request) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, request.step);
  if (!module)
    return module.takeError();
  replay.client().announce("reading the layouts of step " + request.step.text());
  PrintedModule printed(**module, replay.sourceNames());
  Collector collector(replay.program(), printed);
  if (!request.value.empty()) {
    llvm::Expected<llvm::SmallVector<mlir::Value>> values = findValues(request, printed);
    if (!values)
      return values.takeError();
    for (mlir::Value value : *values) {
      collector.readValue(value);
      if (mlir::Operation *definer = value.getDefiningOp())
        collector.readOp(definer);
    }
  } else if (request.line) {
    std::vector<mlir::Operation *> ops;
    printed.module()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (sourcePosition(op->getLoc()).line == request.line)
        ops.push_back(op);
    });
    collector.readSelected(ops);
  } else if (!request.printedLine) {
    collector.readAll();
  }
  if (mlir::Operation *op = request.printedLine ? printed.opAt(request.printedLine) : nullptr)
    collector.readSelected(op);
  if (!request.withLoops)
    dropCostlyLoops(**module, collector.figures,
                    /*ofSelection=*/request.printedLine || request.line || !request.value.empty());
  if (request.mayCompile)
    completeLoopFigures(replay, request.step, collector.figures);
  return figuresOrRefusal(std::move(collector.figures), collector.sink);
}

llvm::Expected<bool> hasFigures(Replay &replay, uint32_t step) {
  llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, {step});
  if (!module)
    return module.takeError();
  replay.client().announce(formatText("reading the layouts of step {0}", step));
  PrintedModule printed(**module);
  Collector collector(replay.program(), printed);
  collector.readAll();
  dropCostlyLoops(**module, collector.figures, /*ofSelection=*/false);
  return !collector.figures.empty();
}

llvm::Expected<Figures> readTypedFigures(Engine &engine, const TypedFigureRequest &request) {
  engine.client.announce("reading a layout");
  mlir::MLIRContext context(engine.registry, mlir::MLIRContext::Threading::DISABLED);
  DiagnosticCollector diagnostics(&context);
  std::string text = llvm::StringRef(request.text).trim().str();
  if (llvm::count_if(text, [](char c) { return llvm::StringRef("<[({").contains(c); }) > 256)
    return makeError("the text has more than 256 brackets");
  // The examples are in MLIR 22's names.
  if (text.starts_with('!'))
    text = "!" + version::spelled(text.substr(1));
  mlir::Attribute attribute = mlir::parseAttribute(text, &context);
  auto type = mlir::dyn_cast_if_present<mlir::TypeAttr>(attribute);

  FigureSink sink(engine.program, nullptr);
  for (const FigureReader &reader : figureReaders())
    if (type && reader.ofType)
      reader.ofType(type.getValue(), sink);
    else if (attribute && !type && reader.ofAttribute)
      reader.ofAttribute(attribute, request.shape, sink);
    else if (!attribute && reader.ofText)
      reader.ofText(text, request.shape, sink);

  if (!attribute && !diagnostics.diagnostics().empty())
    sink.refuse("cannot read the text: " + diagnostics.diagnostics().front().message);
  sink.refuse("there is no picture of " + text);
  sortByInterest(sink.figures);
  return figuresOrRefusal(sink.figures, sink);
}

void addNames(Conflict &conflict, const PrintedModule &printed) {
  if (!conflict.value.empty())
    for (mlir::Value value : printed.valuesNamed(conflict.value, conflict.printedLine))
      conflict.name = printed.nameOf(value);
  if (mlir::Operation *op = printed.opAt(conflict.printedLine))
    conflict.file = sourcePosition(op->getLoc()).file;
  for (ConflictSide &side : conflict.sides)
    side.alias = aliasOn(printed, printed.opAt(side.anchorPrintedLine), side.attribute);
}

llvm::Error findConflicts(Replay &replay, const ConflictsRequest &request,
                          Progress<ConflictsRequest> progress) {
  for (const StepRef &step : request.steps) {
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, step);
    if (!module)
      return module.takeError();
    replay.client().announce("checking the layouts of step " + step.text());
    ConflictsAtStep answer{step};
    for (const TargetHooks &target : allTargetHooks())
      if (target.findConflicts)
        llvm::append_range(answer.found, target.findConflicts(**module));
    if (!answer.found.empty()) {
      PrintedModule printed(**module, replay.sourceNames());
      for (Conflict &conflict : answer.found)
        addNames(conflict, printed);
    }
    std::ranges::stable_sort(answer.found, {}, &Conflict::note);
    progress(answer);
  }
  return llvm::Error::success();
}

llvm::ArrayRef<FigureReader> figureReaders() {
  static const std::vector<FigureReader> all = [] {
    std::vector<FigureReader> readers = Registered<FigureReader>::all();
    for (const TargetHooks &target : allTargetHooks())
      llvm::append_range(readers, target.figures);
    return readers;
  }();
  return all;
}

} // namespace tilescope
