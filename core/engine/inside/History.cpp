#include "core/engine/inside/History.h"

#include "core/engine/Job.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Observer.h"
#include "core/engine/inside/OriginTags.h"
#include "core/engine/inside/Watching.h"

namespace tilescope {
namespace {

constexpr auto noOp = static_cast<OpId>(UINT32_MAX);
constexpr size_t reasonLengthLimit = 1000;

size_t indexOf(OpId id) { return static_cast<size_t>(id); }

/// Follows the ops of one module through its passes. Each `History` that it hands out holds only
/// what is new since the last.
class Historian : public Observer {
public:
  bool wantsReasons() const override { return true; }

  void patternEnded(const PatternTry &attempt, bool fired) override {
    // Conversion says only later whether a rewrite stands.
    if (!fired)
      note(attempt, llvm::StringRef(attempt.reason).take_front(reasonLengthLimit), false);
  }
  void patternStarts(const PatternTry &attempt) override { subjects.try_emplace(attempt.op); }
  void patternSettled(const PatternTry &attempt, bool kept) override {
    note(attempt,
         kept ? "" : formatText("it matched, but then '{0}' could not be legalized", stuckOp),
         kept);
  }
  void foldEnded(mlir::Operation *op, bool folded) override {
    if (OpId id = folded ? idOf(op) : noOp; id != noOp)
      step.tries.push_back({id, intern("fold"), intern(""), 1, true, false});
  }
  void conversionGaveUp(mlir::Operation *op) override { stuckOp = op->getName().getStringRef(); }

  void opCreated(const PatternTry &attempt, mlir::Operation *op) override {
    op->walk([&](mlir::Operation *part) {
      if (originsOf(part->getLoc()).empty())
        part->setLoc(attempt.location);
    });
  }

  void opDestroyed(mlir::Operation *op) override {
    auto found = subjects.find(op);
    if (found == subjects.end())
      return;
    flush(found->second);
    subjects.erase(found);
  }

  History takeStep(mlir::ModuleOp module) {
    PrintedModule printed(module, mlir::OpPrintingFlags().assumeVerified());
    std::vector<mlir::Operation *> ops;
    module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) { ops.push_back(op); });

    auto firstNew = static_cast<OpId>(opCount);
    for (mlir::Operation *op : ops)
      step.present.push_back({identify(op), printed.lineOf(op)});
    if (firstNew != OpId{0}) {
      linkNewOps(ops, firstNew);
      linkReplacedOps(ops, firstNew);
    }

    previous.clear();
    for (mlir::Operation *op : ops) {
      tagOrigin(op, idOf(op));
      previous.push_back(
          {idOf(op), op->getName(), op->hasTrait<mlir::OpTrait::ConstantLike>(), definersOf(op)});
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
  /// An op as the step before had it.
  struct Previous {
    OpId id;
    mlir::OperationName name;
    bool isConstant;
    llvm::SmallVector<OpId, 3> definers;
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

  OpId identify(mlir::Operation *op) {
    Subject &subject = subjects[op];
    if (subject.id == noOp) {
      subject.id = static_cast<OpId>(opCount++);
      names.push_back(op->getName());
      OpMention mention = mentionOf(op);
      fresh.ops.push_back(
          {intern(mention.name), mention.line, op->hasTrait<mlir::OpTrait::ConstantLike>()});
    }
    return subject.id;
  }

  OpId idOf(mlir::Operation *op) const {
    auto found = subjects.find(op);
    return found == subjects.end() ? noOp : found->second.id;
  }

  llvm::SmallVector<OpId, 3> definersOf(mlir::Operation *op) const {
    return llvm::map_to_vector<3>(op->getOperands(),
                                  [&](mlir::Value value) { return idOf(value.getDefiningOp()); });
  }

  /// A new op comes from the ops that its location names, or else probably from where its user
  /// does.
  void linkNewOps(llvm::ArrayRef<mlir::Operation *> ops, OpId firstNew) {
    llvm::DenseMap<mlir::Operation *, OpId> guessed;
    auto originOf = [&](mlir::Operation *op) {
      if (!op || idOf(op) < firstNew)
        return idOf(op);
      llvm::SmallVector<OpId, 2> origins = originsOf(op->getLoc());
      return origins.empty() ? guessed.lookup_or(op, noOp) : origins.front();
    };
    for (mlir::Operation *op : llvm::reverse(ops)) {
      if (idOf(op) < firstNew)
        continue;
      llvm::SmallVector<OpId, 2> origins = originsOf(op->getLoc());
      for (OpId origin : origins)
        step.links.push_back({origin, idOf(op), false});
      if (!origins.empty() || op->hasTrait<mlir::OpTrait::ConstantLike>())
        continue;
      OpId guess = op->use_empty() ? noOp : originOf(*op->user_begin());
      for (mlir::Operation *parent = op->getParentOp(); guess == noOp && parent;
           parent = parent->getParentOp())
        guess = originOf(parent);
      guessed[op] = guess;
      step.links.push_back({guess, idOf(op), true});
    }
  }

  /// An op that is gone became whatever its users use now. That covers CSE and folding.
  void linkReplacedOps(llvm::ArrayRef<mlir::Operation *> ops, OpId firstNew) {
    llvm::DenseMap<OpId, mlir::Operation *> present;
    for (mlir::Operation *op : ops)
      present[idOf(op)] = op;
    llvm::DenseSet<OpId> hasHeir;
    for (const History::Link &link : step.links)
      hasHeir.insert(link.from);

    // Users come before their operands here, so a chain of merged ops is followed to its start.
    llvm::DenseMap<OpId, std::pair<mlir::Operation *, bool>> replacement;
    for (const Previous &user : llvm::reverse(previous)) {
      auto [now, guess] = present.contains(user.id) ? std::pair(present[user.id], false)
                                                    : replacement.lookup(user.id);
      if (!now)
        continue;
      if (idOf(now) != user.id && !hasHeir.contains(user.id) && !(guess && user.isConstant))
        step.links.push_back({user.id, idOf(now), guess});
      // A new op of the same name may have its operands from anywhere.
      bool alike = !guess && idOf(now) < firstNew && now->getName() == user.name &&
                   now->getNumOperands() == user.definers.size();
      for (auto [position, definer] : llvm::enumerate(user.definers)) {
        if (definer == noOp || present.contains(definer))
          continue;
        if (!alike) // It was probably absorbed along with its user.
          replacement.try_emplace(definer, now, true);
        else if (mlir::Operation *instead = now->getOperand(position).getDefiningOp())
          replacement[definer] = {instead, false};
      }
    }
  }

  History fresh;
  History::Step step;
  llvm::StringMap<uint32_t> textIndex;
  llvm::DenseMap<mlir::Operation *, Subject> subjects;
  std::vector<Previous> previous;
  std::vector<mlir::OperationName> names;
  llvm::StringRef stuckOp;
  uint32_t opCount = 0;
};

llvm::Error record(Replay &replay, mlir::ModuleOp module, uint32_t lastStep,
                   const IsolatedLink &link) {
  Historian historian;
  link.send(encode(historian.takeStep(module)));
  for (uint32_t step = 1; step <= lastStep; ++step) {
    if (llvm::errorToBool(observe(historian, [&] { return replay.runPass(step, module); }))) {
      link.send(encode(historian.takeTries()));
      break;
    }
    link.send(encode(historian.takeStep(module)));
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

llvm::Expected<const History &> historyThrough(Replay &replay, uint32_t step) {
  static History history;
  static Program recorded;
  if (llvm::Error error = checkWatchable(replay))
    return error;
  const Program &program = replay.program();
  step = std::min<uint32_t>(step, program.passes.size());
  auto passes = llvm::ArrayRef(program.passes).take_front(step);
  bool sameScripts = recorded.opening == program.opening ||
                     llvm::none_of(passes, std::mem_fn(&PassSpec::loadsScripts));
  if (!history.steps.empty() && sameScripts && recorded.trust == program.trust &&
      recorded.source == program.source && recorded.dialects == program.dialects &&
      llvm::ArrayRef(recorded.passes).take_front(step) == passes)
    return history;

  mlir::ModuleOp input = llvm::cantFail(replay.viewAt(0));
  IsolatedResult result = runIsolated(replay.context(), [&](const IsolatedLink &link) {
    return record(replay, input, step, link);
  });
  if (result.messages.empty())
    return toError(result.outcome, "following the ops");
  history = {};
  for (const std::string &message : result.messages) {
    auto part = decode<History>(message);
    llvm::move(part.texts, std::back_inserter(history.texts));
    llvm::append_range(history.ops, part.ops);
    history.steps.push_back(std::move(part.steps.front()));
  }
  recorded = program;
  recorded.passes = passes;
  return history;
}

} // namespace tilescope
