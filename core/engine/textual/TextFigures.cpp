#include "core/engine/figures/Figures.h"
#include "core/engine/textual/FromText.h"
#include "core/engine/textual/Reading.h"
#include "core/text/LayoutsInText.h"
#include "core/text/Scanner.h"
#include "core/text/structure/Pieces.h"

#include <chrono>

namespace tilescope {
namespace {

using Id = Structure::Id;
using Figures = std::vector<Figure>;

/// Gathers figures, each once, in the order in which things are read.
class Collector {
public:
  Collector(const TextStep &step, TextLayouts &layouts)
      : step(step), ir(step.ir), layouts(layouts) {}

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

} // namespace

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

} // namespace tilescope
