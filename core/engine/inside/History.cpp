#include "core/engine/inside/History.h"

#include "core/base/Wire.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Links.h"
#include "core/engine/inside/Observer.h"
#include "core/engine/inside/OriginTags.h"
#include "core/engine/inside/Twins.h"
#include "core/engine/inside/Watching.h"
#include "core/text/PatternWords.h"

namespace tilescope {
namespace {

size_t indexOf(OpId id) { return static_cast<size_t>(id); }

bool isPlumbing(mlir::Operation *op) {
  mlir::Operation *parent = op->getParentOp();
  bool onIndices = op->getNumResults() > 0 && op->getNumRegions() == 0 &&
                   llvm::all_of(op->getResultTypes(), llvm::IsaPred<mlir::IndexType>);
  return !parent || parent->getName().getDialectNamespace() == "linalg" || onIndices ||
         op->hasTrait<mlir::OpTrait::ConstantLike>() ||
         op->hasTrait<mlir::OpTrait::IsTerminator>() || mlir::isa<mlir::SymbolOpInterface>(op) ||
         op->getName().getStringRef() == "tensor.empty" ||
         op->getName().getDialectNamespace() == "transform";
}

std::vector<mlir::Operation *> opsInOrder(mlir::ModuleOp module) {
  std::vector<mlir::Operation *> ops;
  module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) { ops.push_back(op); });
  return ops;
}

void addLines(History::Step &step, mlir::ModuleOp module, llvm::ArrayRef<mlir::Operation *> ops) {
  PrintedModule printed(module, mlir::OpPrintingFlags().assumeVerified());
  for (auto [presence, op] : llvm::zip(step.present, ops))
    presence.printedLine = printed.lineOf(op);
}

/// Follows the ops of one module through its passes. Each `History` that it hands out holds only
/// what is new since the last.
class Historian : public Observer {
public:
  bool wantsReasons() const override { return true; }

  void patternEnded(const PatternTry &attempt, bool fired) override {
    matchedRegion.pop_back();
    // A pattern that moves an op out of a region often gives the copy the region's location.
    for (mlir::Operation *made : besideRegion.takeVector())
      if (mlir::Operation *twin = twinInRegion(made))
        made->setLoc(twin->getLoc());
    // Conversion says only later whether a rewrite stands.
    if (!fired)
      note(attempt, llvm::StringRef(attempt.reason).take_front(reasonLengthLimit), false);
  }
  void patternStarts(const PatternTry &attempt) override {
    subjects.try_emplace(attempt.op);
    matchedRegion.push_back(attempt.op->getNumRegions() > 0 && !attempt.converting);
  }
  void patternSettled(const PatternTry &attempt, bool kept) override {
    note(attempt, kept ? "" : reasonOfUndoing(stuckOp), kept);
  }
  void foldEnded(mlir::Operation *op, Folded folded) override {
    if (OpId id = folded != Folded::No ? idOf(op) : noOp; id != noOp)
      step.tries.push_back({id, intern("fold"), intern(""), 1, true, false});
  }
  void conversionGaveUp(mlir::Operation *op) override { stuckOp = op->getName().getStringRef(); }

  void opCreated(const PatternTry &attempt, mlir::Operation *op) override {
    op->walk([&](mlir::Operation *part) {
      if (originsOf(part->getLoc()).empty())
        part->setLoc(attempt.location);
    });
    if (matchedRegion.back() && op->getLoc() == attempt.location)
      besideRegion.insert(op);
  }

  void opDestroyed(mlir::Operation *op) override {
    besideRegion.remove(op);
    auto found = subjects.find(op);
    if (found == subjects.end())
      return;
    flush(found->second);
    subjects.erase(found);
  }

  History takeStep(mlir::ModuleOp module, bool withLines) {
    std::vector<mlir::Operation *> ops = opsInOrder(module);
    auto firstNew = static_cast<OpId>(opCount);
    for (mlir::Operation *op : ops)
      step.present.push_back({identify(op), 0});
    if (withLines)
      addLines(step, module, ops);
    auto ids = [&](mlir::Operation *op) { return idOf(op); };
    if (firstNew != OpId{0})
      step.links = linkOps(previous, ops, firstNew, ids);

    previous.clear();
    for (mlir::Operation *op : ops) {
      tagOrigin(op, idOf(op));
      previous.push_back(rememberOp(op, ids));
    }
    return takeTries();
  }

  /// All that there is of a pass that failed.
  History takeTries() {
    for (auto &[op, subject] : subjects)
      flush(subject);
    fresh.steps.push_back(std::exchange(step, {}));
    return std::exchange(fresh, {});
  }

private:
  struct Subject {
    OpId id = noOp;
    llvm::SmallVector<History::Try, 0> tries;
  };

  uint32_t intern(llvm::StringRef text) {
    auto [entry, added] = textIndex.try_emplace(text, textIndex.size());
    if (added)
      fresh.texts.push_back(text.str());
    return entry->second;
  }

  void note(const PatternTry &attempt, llvm::StringRef reason, bool fired) {
    History::Try tried{noOp,  intern(readableName(attempt.pattern)),    intern(reason), 1,
                       fired, attempt.pattern.getRootKind().has_value()};
    auto found = subjects.find(attempt.op);
    if (found == subjects.end()) {
      // The pattern has removed its op.
      tried.op = subjectOf(attempt);
      if (tried.op != noOp)
        step.tries.push_back(tried);
      return;
    }
    for (History::Try &earlier : found->second.tries)
      if (earlier.pattern == tried.pattern && earlier.reason == tried.reason &&
          earlier.fired == fired) {
        ++earlier.times;
        return;
      }
    found->second.tries.push_back(tried);
  }

  OpId subjectOf(const PatternTry &attempt) const {
    llvm::SmallVector<OpId, 2> origins = originsOf(attempt.location);
    return origins.size() == 1 && names[indexOf(origins.front())] == attempt.opName
               ? origins.front()
               : noOp;
  }

  void flush(Subject &subject) {
    for (History::Try tried : std::exchange(subject.tries, {})) {
      tried.op = subject.id;
      if (tried.op != noOp)
        step.tries.push_back(tried);
    }
  }

  /// The LLVM dialect has no index type, so only its origin tells such an op from work on data.
  bool computesAddress(mlir::Operation *op) const {
    llvm::SmallVector<OpId, 2> origins = originsOf(op->getLoc());
    return op->getName().getDialectNamespace() == "llvm" && op->getNumResults() == 1 &&
           op->getResult(0).getType().isInteger() && !origins.empty() &&
           llvm::all_of(origins, [&](OpId origin) {
             return arithmetic[indexOf(origin)] == Arithmetic::None;
           });
  }

  OpId identify(mlir::Operation *op) {
    Subject &subject = subjects[op];
    if (subject.id == noOp) {
      subject.id = static_cast<OpId>(opCount++);
      names.push_back(op->getName());
      arithmetic.push_back(computesAddress(op) ? Arithmetic::None : arithmeticOf(op));
      OpMention mention = mentionOf(op);
      fresh.ops.push_back({intern(mention.name), mention.line,
                           op->hasTrait<mlir::OpTrait::ConstantLike>(), isPlumbing(op),
                           arithmetic.back(), intern(mention.file)});
    }
    return subject.id;
  }

  OpId idOf(mlir::Operation *op) const {
    auto found = subjects.find(op);
    return found == subjects.end() ? noOp : found->second.id;
  }

  History fresh;
  History::Step step;
  llvm::StringMap<uint32_t> textIndex;
  llvm::DenseMap<mlir::Operation *, Subject> subjects;
  std::vector<FormerOp> previous;
  /// The ops that the running pattern has made with the location of a region op that it matched.
  llvm::SmallSetVector<mlir::Operation *, 8> besideRegion;
  llvm::SmallVector<bool> matchedRegion;
  std::vector<mlir::OperationName> names;
  std::vector<Arithmetic> arithmetic;
  llvm::StringRef stuckOp;
  uint32_t opCount = 0;
};

llvm::Error record(Replay &replay, mlir::ModuleOp module, uint32_t lastStep, bool allLines,
                   const IsolatedLink &link) {
  Historian historian;
  link.send(encode(historian.takeStep(module, /*withLines=*/true)));
  for (uint32_t step = 1; step <= lastStep; ++step) {
    if (llvm::errorToBool(observe(historian, [&] { return replay.runPass(step, module); }))) {
      link.send(encode(historian.takeTries()));
      break;
    }
    link.send(encode(historian.takeStep(module, allLines || step == lastStep)));
  }
  link.finish();
}

} // namespace

std::vector<History::Presence> History::opsOn(uint32_t step, uint32_t printedLine) const {
  uint32_t start = 0;
  for (const Presence &presence : steps[step].present)
    if (presence.printedLine <= printedLine)
      start = std::max(start, presence.printedLine);
  std::vector<Presence> found;
  llvm::copy_if(steps[step].present, std::back_inserter(found),
                [&](const Presence &presence) { return presence.printedLine == start; });
  return found;
}

struct KeptHistory {
  /// Whether a replay of `passes` for `program` would record nothing else.
  bool covers(const Program &program, llvm::ArrayRef<PassSpec> passes) const {
    bool sameScripts =
        opening == program.opening || llvm::none_of(passes, std::mem_fn(&PassSpec::loadsScripts));
    bool samePasses = llvm::ArrayRef(recorded).take_front(passes.size()) == passes;
    return sameScripts && samePasses && trust == program.trust;
  }

  std::vector<PassSpec> recorded;
  Trust trust;
  uint64_t opening;
  /// Printing takes a third of the time, and reasons need the lines of one step.
  bool allLines;
  History history;
};

llvm::Expected<const History &> historyThrough(Replay &replay, uint32_t step, Capability wanted) {
  if (llvm::Error error = checkCapability(replay, wanted))
    return error;
  if (llvm::Error error = checkHooks(replay, {Sight::Patterns, Sight::Folds, Sight::Erasures}))
    return error;
  const Program &program = replay.program();
  auto passes = llvm::ArrayRef(program.passes).take_front(step);
  std::shared_ptr<KeptHistory> &kept = replay.keptHistory;
  bool allLines = wanted != Capability::Reasons;
  if (kept && kept->covers(program, passes) && (kept->allLines || !allLines))
    return kept->history;

  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(0));
  IsolatedResult result = runIsolated(replay.context(), [&](const IsolatedLink &link) {
    return record(replay, input, passes.size(), allLines, link);
  });
  if (result.messages.empty())
    return toError(result.outcome, "following the ops");
  kept =
      std::make_shared<KeptHistory>(KeptHistory{passes, program.trust, program.opening, allLines});
  History &history = kept->history;
  for (const std::string &message : result.messages) {
    auto part = decode<History>(message);
    llvm::move(part.texts, std::back_inserter(history.texts));
    llvm::append_range(history.ops, part.ops);
    history.steps.push_back(std::move(part.steps.front()));
  }
  return history;
}

llvm::Error findPrintedLines(Replay &replay, uint32_t step) {
  History::Step &kept = replay.keptHistory->history.steps[step];
  if (kept.present.empty() || kept.present.front().printedLine != 0)
    return llvm::Error::success();
  llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step);
  if (!module)
    return module.takeError();
  std::vector<mlir::Operation *> ops = opsInOrder(*module);
  if (ops.size() != kept.present.size())
    return makeError("{0} does not give the same IR each time", replay.stepTitle(step));
  addLines(kept, *module, ops);
  return llvm::Error::success();
}

} // namespace tilescope
