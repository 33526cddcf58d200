#include "core/engine/PrintedModule.h"
#include "core/engine/figures/Figures.h"
#include "core/engine/graphs/GraphReader.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/inside/recorded/Recorded.h"
#include "core/engine/trace/Tracing.h"
#include "core/engine/textual/FromText.h"
#include "core/model/TargetDescriptor.h"
#include "core/text/LayoutsInText.h"
#include "core/text/Scanner.h"
#include "core/text/structure/Pieces.h"
#include "core/text/targets/TextTarget.h"

#include <chrono>

namespace tilescope {
namespace {

using Id = Structure::Id;
using Figures = std::vector<Figure>;

/// How a step is read.
struct Reading {
  /// Null where the input does not load.
  Replay *replay = nullptr;
  /// Null where MLIR's own IR will do.
  std::unique_ptr<TextStep> text;
  /// Null where the text has no target's layouts.
  std::unique_ptr<TextLayouts> layouts;
  /// Why MLIR does not load the text, or empty.
  std::string loadFailure;
};

Reading readText(Replay *replay, std::string text, std::string name, std::string loadFailure = {}) {
  Reading reading{replay, std::make_unique<TextStep>(std::move(text), std::move(name))};
  if (const TextTarget *target = textTargetOf(reading.text->text.text()))
    reading.layouts = target->read(*reading.text);
  reading.loadFailure = std::move(loadFailure);
  return reading;
}

/// `whenLocated` reads a dump with locations as text even if it loads: MLIR's IR counts its lines
/// without their aliases.
llvm::Expected<Reading> readStep(Replay &replay, const StepRef &step, bool whenLocated = false) {
  const Program &program = replay.program();
  if (program.has(Capability::Passes)) {
    if (!textTargetOf(program.source.bytes))
      return Reading{&replay};
    llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> module = moduleAt(replay, step);
    if (!module)
      return module.takeError();
    return readText(&replay, printIr(**module), formatText("step {0}", step.index));
  }
  if (!step.children.empty() && isRecorded(replay)) {
    llvm::Expected<std::string> printed = printStep(replay, {step});
    if (!printed)
      return printed.takeError();
    std::string failure = llvm::toString(loadModule(replay.context(), {"", *printed}).takeError());
    if (!failure.empty() || textTargetOf(*printed))
      return readText(&replay, *printed, nameOfText(program, step.index), std::move(failure));
  }
  std::string text = step.children.empty() ? replay.client().textOfStep(step.index) : "";
  if (text.empty())
    return Reading{&replay};
  if (isLlvmIr(text))
    return makeError("step {0} is LLVM IR, in which Tilescope draws nothing", step.index);
  replay.client().announce("reading the text of " + replay.stepTitle(step.index));
  std::string failure;
  if (!textTargetOf(text) && !(whenLocated && llvm::StringRef(text).contains(" loc(") &&
                               !mayHaveConflicts(text))) {
    failure = llvm::toString(replay.viewAt(step.index).takeError());
    if (failure.empty())
      return Reading{&replay};
  }
  return readText(&replay, std::move(text), nameOfText(program, step.index), std::move(failure));
}

/// An input that does not load is shown as it was written.
llvm::Expected<Reading> readStep(Engine &engine, const StepRef &step, bool whenLocated = false) {
  llvm::Expected<Replay &> replay = engine.replay();
  if (replay)
    return readStep(*replay, step, whenLocated);
  const Source &source = engine.program.source;
  if (step != StepRef() || isBytecode(source.bytes) || !readStructure(source.bytes).flaw.empty())
    return replay.takeError();
  return readText(nullptr, source.bytes, source.name, llvm::toString(replay.takeError()));
}

/// Gathers figures, each once, in the order in which things are read.
class Collector {
public:
  Collector(const TextStep &step, TextLayouts &layouts) : step(step), ir(step.ir), layouts(layouts) {}

  void readValue(Id value) { take(layouts.ofValue(value), ir.values[value].op, value); }

  void readOp(Id op) {
    const Structure::Ids &results = ir.ops[op].results;
    take(layouts.ofOp(op), op, results.empty() ? Structure::none : results.front());
  }

  void readDefinitions(Id op) {
    readOp(op);
    for (Id result : ir.ops[op].results)
      readValue(result);
    for (Id block : ir.ops[op].blocks)
      for (Id argument : ir.blocks[block].arguments)
        readValue(argument);
  }

  void readSelected(llvm::ArrayRef<Id> ops) {
    for (Id op : ops)
      readDefinitions(op);
    if (ops.size() > 1)
      sortByInterest(figures);
    for (Id op : ops)
      for (Id operand : ir.ops[op].operands)
        readValue(operand);
  }

  void readAll() {
    for (Id op = 0; op < ir.ops.size() && figures.size() < 10 * figureLimit; ++op)
      readDefinitions(op);
    sortByInterest(figures);
  }

  llvm::Expected<Figures> finish() {
    if (figures.empty() && !refusal.empty())
      return makeError("{0}", refusal);
    figures.resize(std::min(figures.size(), figureLimit));
    return std::move(figures);
  }

  Figures figures;
  /// Why the first layout that could not be read was refused.
  std::string refusal;

private:
  void take(FiguresOrError found, Id op, Id value) {
    if (!found) {
      std::string problem = llvm::toString(found.takeError());
      refusal = refusal.empty() ? problem : refusal;
      return;
    }
    for (Figure &figure : *found) {
      if (!seen.insert(figure.kind + figure.data).second)
        continue;
      figure.printedLine = ir.ops[op].line;
      figure.line = step.positionOf(op).line;
      figure.value = value == Structure::none ? "" : ir.values[value].name;
      figures.push_back(std::move(figure));
    }
  }

  const TextStep &step;
  const Structure &ir;
  TextLayouts &layouts;
  llvm::StringSet<> seen;
};

/// Of several values of one name, a line means the last that is defined on it or before it.
Id valueNamed(const Structure &ir, llvm::StringRef name, uint32_t line) {
  Id found = Structure::none;
  for (auto [id, value] : llvm::enumerate(ir.values))
    if (llvm::StringRef own = value.name; own == name || (own.consume_back("#0") && own == name))
      if (found == Structure::none || value.line <= line)
        found = id;
  return found;
}

llvm::Expected<Figures> figuresInText(const Reading &reading, const FigureRequest &request) {
  const Structure &ir = reading.text->ir;
  Collector collector(*reading.text, *reading.layouts);
  if (!request.value.empty()) {
    Id value = valueNamed(ir, request.value, std::max(request.printedLine, request.line));
    if (value == Structure::none)
      return makeError("step {0} has no value {1}", request.step.text(), request.value);
    collector.readValue(value);
    if (ir.definerOf(value) != Structure::none)
      collector.readOp(ir.definerOf(value));
  } else if (request.line) {
    collector.readSelected(reading.text->opsFrom(request.line));
  } else if (!request.printedLine) {
    collector.readAll();
    return collector.finish();
  }
  if (Id op = request.printedLine ? ir.opAt(request.printedLine) : Structure::none;
      op != Structure::none)
    collector.readSelected(op);
  // Another value's picture must not pass for that of a layout which was refused.
  if (!collector.refusal.empty())
    return makeError("{0}", collector.refusal);
  return collector.finish();
}

/// A layout that MLIR knows may stand in a text that it cannot load.
llvm::Expected<Figures> knownLayoutIn(Engine &engine, const TextStep &step,
                                      const FigureRequest &request) {
  uint32_t line = request.printedLine;
  if (!line && !request.value.empty())
    if (Id value = valueNamed(step.ir, request.value, request.line); value != Structure::none)
      line = step.ir.values[value].line;
  if (std::vector<Id> ops = step.opsFrom(request.line); !line && !ops.empty())
    line = step.ir.ops[ops.front()].line;
  std::optional<ShapedAttribute> found = layoutInText(step.text, line);
  if (!found || (!line && (request.line || !request.value.empty())))
    return Figures();
  return readTypedFigures(engine, {found->text, found->shape});
}

/// The printed line of the op with most operands among those from `line`.
uint32_t busiestOpFrom(const TextStep &step, uint32_t line) {
  std::vector<Id> ops = step.opsFrom(line);
  auto operands = [&](Id op) { return step.ir.ops[op].operands.size(); };
  return ops.empty() ? 0 : step.ir.ops[*std::ranges::max_element(ops, {}, operands)].line;
}

} // namespace

std::string nameOfText(const Program &program, uint32_t step) {
  bool isTheFile = program.passes.empty() && !program.source.bytes.empty();
  return isTheFile ? program.source.name : formatText("step {0}", step);
}

llvm::Expected<Figures> figuresOfStep(Engine &engine, const FigureRequest &request) {
  llvm::Expected<Reading> reading = readStep(engine, request.step);
  if (!reading)
    return reading.takeError();
  if (!reading->text)
    return readFigures(*reading->replay, request);
  return reading->layouts ? figuresInText(*reading, request)
                          : knownLayoutIn(engine, *reading->text, request);
}

llvm::Error stepsWithFigures(Engine &engine, const FigureStepsRequest &request,
                             Progress<FigureStepsRequest> progress) {
  llvm::Expected<Replay &> replay = engine.replay();
  if (!replay) {
    llvm::consumeError(replay.takeError());
    return llvm::Error::success();
  }
  bool runsPasses = engine.program.has(Capability::Passes);
  auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  for (uint32_t step = 0; step <= request.last && std::chrono::steady_clock::now() < deadline;
       ++step) {
    llvm::Expected<Reading> reading = readStep(*replay, {step});
    llvm::Expected<bool> found = reading && reading->text ? reading->layouts != nullptr
                                 : reading                ? hasFigures(*replay, step)
                                                          : reading.takeError();
    if (!found && runsPasses)
      return found.takeError();
    if (llvm::expectedToOptional(std::move(found)).value_or(false))
      progress(step);
  }
  return llvm::Error::success();
}

llvm::Expected<Figures> figuresOfTyped(Engine &engine, const TypedFigureRequest &request) {
  constexpr size_t longest = 1 << 16;
  const TextTarget *target = textTargetOf(request.text);
  if (!target)
    return readTypedFigures(engine, request);
  if (request.text.size() > longest)
    return makeError("the text is longer than the limit of {0} bytes", longest);
  // Aliases may stand in front, as in a file. Where nothing follows them, the last one is meant.
  std::string aliases;
  llvm::StringRef rest = withoutLeadingSpace(request.text), name;
  while (rest.drop_front(nameAt(rest).size()).ltrim().starts_with("=") && !nameAt(rest).empty()) {
    name = nameAt(rest);
    rest = rest.split('=').second.ltrim();
    llvm::StringRef head = nameAt(rest), fields = rest.drop_front(head.size());
    size_t length = head.size() + (fields.starts_with("<") ? bracketedAt(fields).size() : 0);
    aliases += (name + " = " + rest.take_front(length) + "\n").str();
    rest = withoutLeadingSpace(rest.drop_front(length));
  }
  std::string text = TextStep(aliases, "").spelledOut(rest.empty() ? name : rest.rtrim());
  return target->readTyped(text, request.shape);
}

llvm::Expected<GraphAnswer> graphOfStep(Engine &engine, const GraphRequest &request) {
  llvm::Expected<Reading> reading = readStep(engine, request.step, /*whenLocated=*/true);
  if (!reading)
    return reading.takeError();
  if (!reading->text)
    return readGraph(*reading->replay, request);
  const TextStep &step = *reading->text;
  GraphWindow window{request.printedLine, request.nodeLimit, request.folded, request.opened};
  if (request.line && !(window.line = busiestOpFrom(step, request.line)))
    return makeError("no op of step {0} stems from line {1}", request.step.text(), request.line);

  GraphAnswer answer{{"def-use"}, "def-use"};
  std::optional<Graph> ofLayouts = reading->layouts ? reading->layouts->graph(window) : std::nullopt;
  if (ofLayouts)
    answer.kinds.insert(answer.kinds.begin(), "layouts");
  if (ofLayouts && request.kind != answer.kind) {
    answer.kind = answer.kinds.front();
    answer.graph = std::move(*ofLayouts);
  } else {
    answer.graph = defUseGraph(step.ir, step.text, window);
  }
  if (!step.ir.flaw.empty())
    answer.graph.note += formatText("{0}It may lack something, since printed {1}.",
                                    answer.graph.note.empty() ? "" : " ", step.ir.flaw);
  return answer;
}

llvm::Error conflictsOfSteps(Engine &engine, const ConflictsRequest &request,
                             Progress<ConflictsRequest> progress) {
  llvm::Expected<Replay &> replay = engine.replay();
  if (!replay)
    return replay.takeError();
  for (const StepRef &step : request.steps) {
    llvm::Expected<Reading> reading = readStep(*replay, step);
    if (!reading)
      return reading.takeError();
    if (!reading->text) {
      if (llvm::Error error = findConflicts(*replay, {{step}}, progress))
        return error;
    } else if (reading->layouts) {
      std::optional<std::vector<Conflict>> found = reading->layouts->conflicts();
      if (!found)
        return makeError("Tilescope draws the layouts of step {0}, and cannot tell whether they "
                         "agree",
                         step.text());
      progress({step, std::move(*found)});
    } else if (mayHaveConflicts(reading->text->text.text())) {
      return makeError("{0}", reading->loadFailure);
    } else {
      progress({step});
    }
  }
  return llvm::Error::success();
}

} // namespace tilescope
