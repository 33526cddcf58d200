// Tilescope's probe. Inside a compiler, it writes what the passes do to the file that
// TILESCOPE_PROBE names: the IR around each pass, and each pattern that is tried, with its outcome
// and its reasons. Without that variable it does nothing. docs/own-tool.md describes the stream.
//
// It is compiled into other people's programs, so it needs C++17 and MLIR's public headers alone.
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SaveAndRestore.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/DialectConversion.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <mutex>

namespace tilescope_probe {

using namespace mlir;
using llvm::json::Array;
using Json = llvm::json::Value;

namespace {

constexpr int streamVersion = 1;

std::string asUtf8(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

Json ifTrue(bool flag) { return flag ? Json(true) : nullptr; }
Json unlessEmpty(Array list) { return list.empty() ? nullptr : Json(std::move(list)); }

uint64_t numberIn(const char *variable) {
  const char *text = std::getenv(variable);
  return text ? std::strtoull(text, nullptr, 10) : 0;
}

/// As MLIR's own dumps: only the outermost op has aliases.
OpPrintingFlags flagsFor(Operation *op) {
  return op->getBlock() ? OpPrintingFlags().useLocalScope() : OpPrintingFlags();
}

/// The file, with a number for each op and pattern that it has told of.
class Stream {
public:
  Stream(StringRef path, std::error_code &error) : out(path, error) {}

  void write(const llvm::Twine &text) {
    out << text << '\n';
    // What comes next may crash.
    out.flush();
  }

  /// Fields that are null are left out.
  void emit(StringRef event, std::initializer_list<std::pair<StringRef, Json>> fields) {
    llvm::json::OStream json(out);
    json.object([&] {
      json.attribute("event", event);
      for (const auto &[key, value] : fields)
        if (!value.getAsNull())
          json.attribute(key, value);
    });
    write("");
  }

  /// Nothing says when an op is freed, so a new op at its address is told by its name or location.
  uint32_t idOf(Operation *op) {
    auto [entry, isNew] = ops.try_emplace(keyOf(op), ops.size());
    if (isNew) {
      auto place = op->getLoc()->findInstanceOf<FileLineColRange>();
      emit("op", {{"id", entry->second},
                  {"name", asUtf8(op->getName().getStringRef())},
                  {"file", place ? Json(asUtf8(place.getFilename())) : nullptr},
                  {"line", place ? Json(place.getStartLine()) : nullptr}});
    }
    return entry->second;
  }

  uint32_t idOf(const Pattern &pattern) {
    std::optional<OperationName> root = pattern.getRootKind();
    StringRef rootName = root ? root->getStringRef() : "";
    auto [entry, isNew] =
        patterns.try_emplace((rootName + " " + pattern.getDebugName()).str(), patterns.size());
    if (isNew)
      emit("pattern", {{"id", entry->second},
                       {"name", asUtf8(pattern.getDebugName())},
                       {"root", asUtf8(rootName)}});
    return entry->second;
  }

  using OpKey = std::tuple<Operation *, const void *, const void *>;
  static OpKey keyOf(Operation *op) {
    return {op, op->getName().getAsOpaquePointer(), op->getLoc().getAsOpaquePointer()};
  }

private:
  llvm::raw_fd_ostream out;
  DenseMap<OpKey, uint32_t> ops;
  llvm::StringMap<uint32_t> patterns;
};

/// Dialect conversion holds replacements back until it ends. This shows them carried out.
class HeldBack {
public:
  void drivenBy(PatternRewriter &rewriter) {
    auto *next = rewriter.canRecoverFromRewriteFailure()
                     ? static_cast<ConversionPatternRewriter *>(&rewriter)
                     : nullptr;
    if (std::exchange(converter, next) != next)
      matched.clear();
  }

  void patternStarts(Operation *op) {
    if (converter)
      matched[Stream::keyOf(op)] = contentOf(op);
  }
  /// For a pattern that has declined, or whose work was undone.
  void forget(const Stream::OpKey &op) { matched.erase(op); }

  /// A copy of `unit` with nothing held back, or null where nothing is. Between its calls, the
  /// converter is alive as long as an op that it has replaced is still there.
  OwningOpRef<Operation *> carryOut(Operation *unit) {
    auto findReplaced = [&](Operation *op) {
      return isReplaced(op) ? WalkResult::interrupt() : WalkResult::advance();
    };
    if (!converter || !(inCall || unit->walk(findReplaced).wasInterrupted()))
      return nullptr;
    IRMapping copies;
    OwningOpRef<Operation *> copy = unit->clone(copies);
    SmallVector<Operation *> leaving;
    unit->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op != unit && isLeaving(op)) {
        leaving.push_back(copies.lookup(op));
        return WalkResult::skip();
      }
      for (OpOperand &use : op->getOpOperands())
        redirect(use, copies);
      return WalkResult::advance();
    });
    for (Operation *op : llvm::reverse(leaving))
      if (op->use_empty())
        op->erase();
    return copy;
  }

  /// Whether the last driver is trying patterns right now.
  bool inCall = false;

private:
  static llvm::hash_code contentOf(Operation *op) {
    return llvm::hash_combine(op->getAttrDictionary(), llvm::hash_combine_range(op->getOperands()),
                              llvm::hash_combine_range(op->getResultTypes()));
  }

  /// A pattern that fires either changes its op in place or replaces it, and tells no listener.
  bool isReplaced(Operation *op) const {
    auto found = matched.find(Stream::keyOf(op));
    return found != matched.end() && found->second == contentOf(op);
  }

  bool isLeaving(Operation *op) const {
    auto isRemapped = [&](Value result) { return converter->getRemappedValue(result) != result; };
    return isReplaced(op) ||
           (op->getNumResults() > 0 && llvm::all_of(op->getResults(), isRemapped));
  }

  void redirect(OpOperand &use, const IRMapping &copies) const {
    Value value = converter->getRemappedValue(use.get());
    if (!value || value == use.get())
      return;
    Operation *user = copies.lookup(use.getOwner());
    value = copies.lookupOrDefault(value);
    if (Type type = use.get().getType(); type != value.getType()) {
      OperationState cast(user->getLoc(), UnrealizedConversionCastOp::getOperationName(), value,
                          type);
      value = OpBuilder(user).create(cast)->getResult(0);
    }
    user->setOperand(use.getOperandNumber(), value);
  }

  ConversionPatternRewriter *converter = nullptr;
  /// The ops on which a pattern has fired, as they were before.
  DenseMap<Stream::OpKey, llvm::hash_code> matched;
};

class Probe {
public:
  Probe(StringRef path, std::error_code &error) : stream(path, error) {}

  /// Writes `op` as a dump, and with `listsOps` the line on which each op inside it starts.
  void dump(const llvm::Twine &title, Operation *op, bool listsOps) {
    if (stopAt)
      return;
    llvm::SaveAndRestore<int> printing(depth, depth + 1);
    AsmState::LocationMap positions;
    AsmState state(op, flagsFor(op), &positions);
    std::string text;
    llvm::raw_string_ostream out(text);
    op->print(out, state);
    stream.write("// -----// IR Dump " + title + " //----- //\n" + StringRef(text).rtrim() + "\n");
    if (!listsOps)
      return;
    Array ids, lines;
    op->walk<WalkOrder::PreOrder>([&](Operation *each) {
      if (auto position = positions.find(each); position != positions.end()) {
        ids.push_back(stream.idOf(each));
        lines.push_back(position->second.first - positions.lookup(op).first);
      }
    });
    stream.emit("lines", {{"ops", std::move(ids)}, {"lines", std::move(lines)}});
  }

  /// Numbers a pattern or a fold that is about to run.
  uint64_t candidateStarts() {
    if (depth == 0) {
      endFold();
      startText = wantsIr(candidates + 1) ? printUnit() : "";
    }
    ++depth;
    return ++candidates;
  }

  void rewriteEnded(uint64_t number) {
    if (depth > 0 || !wantsIr(number) || startText.empty())
      return;
    printedAt.reset();
    stream.emit("ir", {{"n", number}, {"start", asUtf8(startText)}, {"end", asUtf8(printUnit())}});
    if (stopAt)
      std::_Exit(0);
  }

  /// The caller of a fold replaces the op, so the fold lasts until something else starts.
  void endFold() {
    if (openFold)
      rewriteEnded(std::exchange(openFold, 0));
  }

  Stream stream;
  HeldBack heldBack;
  /// The op that the running pass works on, or null.
  Operation *unit = nullptr;
  /// How many patterns and folds are running.
  int depth = 0;
  uint64_t openFold = 0;
  /// The last op for which dialect conversion found no pattern.
  std::string stuckOp;
  DenseSet<PassManager *> instrumented;
  std::optional<OperationFingerPrint> lastResult;

private:
  bool wantsIr(uint64_t number) const { return stopAt ? number == stopAt : bytesLeft > 0; }

  const std::string &printUnit() {
    llvm::SaveAndRestore<int> printing(depth, depth + 1);
    // Most candidates change nothing, and a fingerprint costs a fraction of printing.
    OperationFingerPrint fingerprint(unit);
    if (printedAt == fingerprint) {
      bytesLeft -= printed.size() / 8;
      return printed;
    }
    printedAt = fingerprint;
    OpPrintingFlags flags = flagsFor(unit);
    // IR within a pass seldom verifies, and a dialect's printer may crash on it. Only a run that is
    // about to end takes that risk.
    if (stopAt)
      flags.assumeVerified();
    printed.clear();
    llvm::raw_string_ostream out(printed);
    OwningOpRef<Operation *> copy = heldBack.carryOut(unit);
    (copy ? *copy : unit)->print(out, flags);
    bytesLeft -= printed.size();
    return printed;
  }

  const uint64_t stopAt = numberIn("TILESCOPE_PROBE_STOP");
  int64_t bytesLeft = numberIn("TILESCOPE_PROBE_IR_MB") << 20;
  uint64_t candidates = 0;
  std::optional<OperationFingerPrint> printedAt;
  std::string startText, printed;
};

/// Set on the one thread whose passes are being watched.
thread_local Probe *running = nullptr;

/// A pipeline that a pass runs within itself counts as that pass's own work.
class PassWatcher : public PassInstrumentation {
public:
  PassWatcher(Probe &probe, PassManager &manager) : probe(probe), manager(manager) {}
  ~PassWatcher() override {
    std::lock_guard<std::recursive_mutex> lock(turn());
    probe.instrumented.erase(&manager);
  }

  /// Pipelines of different threads take turns, so that their events do not mix.
  static std::recursive_mutex &turn() {
    static auto *mutex = new std::recursive_mutex;
    return *mutex;
  }

  void runBeforePass(Pass *pass, Operation *op) override {
    if (probe.unit || pass->getName().ends_with("OpToOpPassAdaptor"))
      return;
    current = pass;
    probe.dump("Before " + pass->getName() + " (" + pass->getArgument() + ")", op, false);
    probe.unit = op;
  }
  void runAfterPass(Pass *pass, Operation *op) override { end(pass, op, ""); }
  void runAfterPassFailed(Pass *pass, Operation *op) override { end(pass, op, " Failed"); }

private:
  void end(Pass *pass, Operation *op, StringRef ending) {
    if (pass != current)
      return;
    probe.heldBack = HeldBack();
    probe.endFold();
    current = nullptr;
    probe.unit = nullptr;
    probe.dump("After " + pass->getName() + ending + " (" + pass->getArgument() + ")", op,
               ending.empty());
  }

  Probe &probe;
  PassManager &manager;
  Pass *current = nullptr;
};

/// Hears what the patterns that are tried on one op tell their rewriter.
class Attempts : public RewriterBase::ForwardingListener {
public:
  Attempts(Probe &probe, Operation *op, PatternRewriter &rewriter)
      : ForwardingListener(rewriter.getListener()), probe(probe), op(op), key(Stream::keyOf(op)),
        opName(op->getName()), rewriter(rewriter), own(rewriter.getListener()),
        inCall(probe.heldBack.inCall, true) {
    if (probe.depth == 0)
      probe.heldBack.drivenBy(rewriter);
    rewriter.setListener(this);
  }
  ~Attempts() override { rewriter.setListener(own); }

  void start(const Pattern &pattern) {
    bool nested = probe.depth > 0;
    number = probe.candidateStarts();
    if (!nested)
      probe.heldBack.patternStarts(op);
    probe.stream.emit("try", {{"n", number},
                              {"op", probe.stream.idOf(op)},
                              {"pattern", probe.stream.idOf(pattern)},
                              {"nested", ifTrue(nested)}});
    open = true;
  }

  void end(bool fired) {
    if (!std::exchange(open, false))
      return;
    --probe.depth;
    probe.stream.emit("end", {{"n", number},
                              {"outcome", fired ? "fired" : "declined"},
                              {"reasons", unlessEmpty(std::exchange(reasons, Array()))},
                              {"made", unlessEmpty(std::exchange(made, Array()))}});
    if (fired)
      probe.rewriteEnded(number);
    else
      probe.heldBack.forget(key);
  }

  void undo() {
    probe.heldBack.forget(key);
    probe.stream.emit("end", {{"n", number}, {"outcome", "undone"}, {"stuck", probe.stuckOp}});
  }

  void giveUp() { probe.stuckOp = asUtf8(opName.getStringRef()); }

  void notifyOperationInserted(Operation *inserted, OpBuilder::InsertPoint previous) override {
    if (open && !previous.isSet())
      made.push_back(asUtf8(inserted->getName().getStringRef()));
    ForwardingListener::notifyOperationInserted(inserted, previous);
  }
  void notifyMatchFailure(Location location, function_ref<void(Diagnostic &)> tell) override {
    if (open) {
      Diagnostic remark(location, DiagnosticSeverity::Remark);
      tell(remark);
      reasons.push_back(asUtf8(remark.str()));
    }
    ForwardingListener::notifyMatchFailure(location, tell);
  }

private:
  Probe &probe;
  Operation *op;
  Stream::OpKey key;
  OperationName opName;
  PatternRewriter &rewriter;
  OpBuilder::Listener *own;
  llvm::SaveAndRestore<bool> inCall;
  uint64_t number = 0;
  bool open = false;
  Array made, reasons;
};

/// Null where no stream is asked for. `function` is one of MLIR's.
Probe *openProbe([[maybe_unused]] void *function) {
#ifdef TILESCOPE_PROBE_PRELOADED_FOR
  // This build meets tools of any MLIR, and its undefined symbols are weak. It suits one library.
  Dl_info library;
  if (!dladdr(function, &library) || !llvm::VerifyDisableABIBreakingChecks ||
      !std::strstr(library.dli_fname, TILESCOPE_PROBE_PRELOADED_FOR))
    return nullptr;
#endif
  const char *path = std::getenv("TILESCOPE_PROBE");
  if (!path || !*path)
    return nullptr;
  std::error_code error;
  auto probe = std::make_unique<Probe>(path, error);
  if (error) {
    llvm::errs() << "TILESCOPE_PROBE: cannot write " << path << ": " << error.message() << "\n";
    return nullptr;
  }
  // A program that this one starts would overwrite the file.
  unsetenv("TILESCOPE_PROBE");
  probe->stream.emit("tilescope", {{"version", streamVersion}, {"mlir", LLVM_VERSION_STRING}});
  return probe.release();
}

} // namespace

/// Puts `name` in the place of a member function of MLIR, with `this` as its first parameter. In a
/// static link, the linker's `--wrap` leads the calls here. A shared libMLIR makes them through the
/// dynamic linker, which finds the weak alias first. `nameOfMlir()` gives the original.
#define TILESCOPE_PROBE_HOOK(symbol, name, ...)                                                    \
  [[gnu::visibility("default")]] LogicalResult name(__VA_ARGS__) asm("__wrap_" symbol);            \
  [[gnu::visibility("default"), gnu::weak,                                                         \
    gnu::alias("__wrap_" symbol)]] LogicalResult name##Alias(__VA_ARGS__) asm(symbol);             \
  [[gnu::weak]] LogicalResult name##Linked(__VA_ARGS__) asm("__real_" symbol);                     \
  static auto *name##OfMlir() {                                                                    \
    static auto *volatile linked = &name##Linked;                                                  \
    static auto *original = linked && linked != &(name)                                            \
                                ? linked                                                           \
                                : reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, symbol));   \
    return original;                                                                               \
  }                                                                                                \
  LogicalResult name(__VA_ARGS__)

TILESCOPE_PROBE_HOOK("_ZN4mlir11PassManager3runEPNS_9OperationE", runPasses, PassManager *manager,
                     Operation *op) {
  static Probe *probe = openProbe(reinterpret_cast<void *>(runPassesOfMlir()));
  if (!probe || running)
    return runPassesOfMlir()(manager, op);

  std::lock_guard<std::recursive_mutex> lock(PassWatcher::turn());
  llvm::SaveAndRestore<Probe *> watching(running, probe);
  manager->getContext()->disableMultithreading();
  if (probe->instrumented.insert(manager).second)
    manager->addInstrumentation(std::make_unique<PassWatcher>(*probe, *manager));
  // What the compiler does between two pipelines must not be put down to the next pass.
  if (probe->lastResult != OperationFingerPrint(op))
    probe->dump(probe->lastResult ? "After No pass (between-pipelines)" : "Before  ()", op, true);
  LogicalResult result = runPassesOfMlir()(manager, op);
  probe->lastResult = OperationFingerPrint(op);
  return result;
}

TILESCOPE_PROBE_HOOK("_ZN4mlir17PatternApplicator15matchAndRewriteEPNS_9OperationERNS_15Pattern"
                     "RewriterEN4llvm12function_refIFbRKNS_7PatternEEEENS6_IFvS9_EEENS6_IFNS5_13"
                     "LogicalResultES9_EEE",
                     tryPatterns, PatternApplicator *applicator, Operation *op,
                     PatternRewriter &rewriter, function_ref<bool(const Pattern &)> allows,
                     function_ref<void(const Pattern &)> declined,
                     function_ref<LogicalResult(const Pattern &)> fired) {
  if (!running || !running->unit)
    return tryPatternsOfMlir()(applicator, op, rewriter, allows, declined, fired);

  Attempts attempts(*running, op, rewriter);
  LogicalResult result = tryPatternsOfMlir()(
      applicator, op, rewriter,
      [&](const Pattern &pattern) {
        bool allowed = !allows || allows(pattern);
        if (allowed)
          attempts.start(pattern);
        return allowed;
      },
      [&](const Pattern &pattern) {
        attempts.end(false);
        if (declined)
          declined(pattern);
      },
      [&](const Pattern &pattern) {
        attempts.end(true);
        bool stands = !fired || succeeded(fired(pattern));
        if (!stands)
          attempts.undo();
        return success(stands);
      });
  if (failed(result))
    attempts.giveUp();
  return result;
}

TILESCOPE_PROBE_HOOK("_ZN4mlir9Operation4foldERN4llvm15SmallVectorImplINS_12OpFoldResultEEE", fold,
                     Operation *op, SmallVectorImpl<OpFoldResult> &results) {
  // A constant is folded to read its value, and an op without uses as it is being built.
  if (!running || !running->unit || running->depth > 0 || op->hasTrait<OpTrait::ConstantLike>() ||
      (op->getNumResults() > 0 && op->use_empty()))
    return foldOfMlir()(op, results);

  uint64_t number = running->candidateStarts();
  LogicalResult result = foldOfMlir()(op, results);
  --running->depth;
  if (succeeded(result)) {
    running->stream.emit("fold", {{"n", number}, {"op", running->stream.idOf(op)}});
    running->openFold = number;
  }
  return result;
}

} // namespace tilescope_probe
