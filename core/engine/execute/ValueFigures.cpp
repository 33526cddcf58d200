#include "core/engine/execute/ValueFigures.h"

#include "core/engine/execute/Entry.h"
#include "core/engine/figures/FigureReader.h"

#include "llvm/ADT/SetVector.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace tilescope {
namespace {

/// The vectors that are stored into a buffer, through any views and descriptors of it.
SmallVector<Value> vectorsStoredIn(Value buffer) {
  SmallVector<Value> stored;
  SetVector<Value> views;
  views.insert(buffer);
  for (size_t next = 0; next < views.size(); ++next)
    for (Operation *user : views[next].getUsers()) {
      if (hasEffect<MemoryEffects::Write>(user) && isa<VectorType>(user->getOperand(0).getType()))
        stored.push_back(user->getOperand(0));
      for (Value result : user->getResults())
        if (!isa<VectorType>(result.getType()) && !result.getType().isIntOrIndexOrFloat())
          views.insert(result);
    }
  return stored;
}

/// A result, and the tensors that it was updated from in place.
SmallVector<Value> versionsOf(Value result) {
  SmallVector<Value> versions{result};
  while (auto op = versions.back().getDefiningOp<DestinationStyleOpInterface>())
    versions.push_back(op.getTiedOpOperand(cast<OpResult>(versions.back()))->get());
  return versions;
}

/// For each output, the values that it is written from.
std::vector<SmallVector<Value>> sourcesOfOutputs(FunctionOpInterface entry,
                                                 const Signature &signature) {
  std::vector<SmallVector<Value>> sources(signature.results.size());
  Operation *exit = entry.getFunctionBody().back().getTerminator();
  if (exit->getNumOperands() == sources.size())
    llvm::transform(exit->getOperands(), sources.begin(), versionsOf);
  for (auto [index, argument] : llvm::enumerate(signature.arguments)) {
    if (argument.kind != ValueKind::MemRef)
      continue;
    bool stillThere = entry.getNumArguments() == signature.arguments.size();
    sources.push_back(stillThere ? vectorsStoredIn(entry.getArgument(index))
                                 : SmallVector<Value>());
  }
  return sources;
}

} // namespace

std::vector<Figure> figuresOfValue(const Program &program, const PrintedModule &printed,
                                   Value value) {
  FigureSink sink(program, &printed);
  for (const FigureReader &reader : figureReaders()) {
    if (reader.ofValue)
      reader.ofValue(value, sink);
    if (reader.ofOp && value.getDefiningOp())
      reader.ofOp(value.getDefiningOp(), sink);
  }
  return std::move(sink.figures);
}

std::vector<std::vector<Figure>> figuresOfOutputs(Replay &replay, uint32_t step,
                                                  const Signature &signature) {
  constexpr size_t sourceLimit = 4, figureLimit = 12;
  std::vector<std::vector<Figure>> found;
  for (uint32_t index = 0; index <= step; ++index) {
    std::optional<ModuleOp> module = llvm::expectedToOptional(replay.viewAt(index));
    FunctionOpInterface entry = module ? findFunction(*module, signature.entry) : nullptr;
    if (!entry)
      continue;
    PrintedModule printed(*module, replay.sourceNames());
    std::vector<SmallVector<Value>> sources = sourcesOfOutputs(entry, signature);
    found.resize(sources.size());
    for (auto [figures, values] : llvm::zip(found, sources))
      for (Value value : ArrayRef(values).take_front(sourceLimit))
        for (Figure &figure : figuresOfValue(replay.program(), printed, value)) {
          auto same = [&](const Figure &other) { return other.data == figure.data; };
          if (figures.size() == figureLimit || llvm::any_of(figures, same))
            continue;
          figure.title += formatText(" at step {0}", index);
          figures.insert(figures.begin(), std::move(figure));
        }
  }
  return found;
}

} // namespace tilescope
