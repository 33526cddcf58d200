#include "core/engine/inside/causes/Bufferizing.h"

#include "core/base/Error.h"
#include "core/engine/inside/Observer.h"

#include "llvm/Support/Regex.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>

using namespace mlir;
using bufferization::OneShotAnalysisState;

namespace tilescope {
namespace {

/// An attribute such as `C_0[READ: 1]` or `W_2[NOT-WRITABLE: bbArg 0]`.
struct ConflictMark {
  std::pair<char, unsigned> conflict;
  StringRef role;
  bool onArgument = false;
  unsigned position = 0;

  static std::optional<ConflictMark> parse(StringRef name) {
    static const llvm::Regex form(R"(^([CW])_([0-9]+)\[([A-Z-]+): (bbArg |result )?([0-9]+)\]$)");
    SmallVector<StringRef> parts;
    ConflictMark mark;
    if (!name.ends_with("]") || !form.match(name, &parts) ||
        parts[2].getAsInteger(10, mark.conflict.second) || parts[5].getAsInteger(10, mark.position))
      return std::nullopt;
    mark.conflict.first = name.front();
    mark.role = parts[3];
    mark.onArgument = parts[4] == "bbArg ";
    return mark;
  }
};

/// Either a write and a later read of what it would overwrite, or a value that may not be written.
struct Conflict {
  OpOperand *write = nullptr, *read = nullptr;
  Value readOnly;
};

/// A mark on an argument does not say in which block that is.
Value markedValue(Operation *op, const ConflictMark &mark) {
  if (!mark.onArgument)
    return mark.position < op->getNumResults() ? op->getResult(mark.position) : Value();
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (mark.position < block.getNumArguments())
        return block.getArgument(mark.position);
  return {};
}

std::vector<Conflict> readConflicts(Operation *root) {
  std::map<std::pair<char, unsigned>, Conflict> byNumber;
  root->walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getDiscardableAttrs()) {
      std::optional<ConflictMark> mark = ConflictMark::parse(attribute.getName());
      if (!mark)
        continue;
      Conflict &conflict = byNumber[mark->conflict];
      if (mark->role == "NOT-WRITABLE")
        conflict.readOnly = markedValue(op, *mark);
      else if (mark->role != "DEF" && mark->position < op->getNumOperands())
        (mark->role == "READ" ? conflict.read : conflict.write) = &op->getOpOperand(mark->position);
    }
  });
  std::vector<Conflict> conflicts;
  for (const Conflict &conflict : llvm::make_second_range(byNumber))
    if (conflict.readOnly || (conflict.read && conflict.write))
      conflicts.push_back(conflict);
  return conflicts;
}

class CopyExplainer {
public:
  CopyExplainer(Operation *root, const OneShotAnalysisState &state, const Wording &wording)
      : state(state), wording(wording), conflicts(readConflicts(root)) {
    for (const Conflict &conflict : conflicts)
      if (conflict.write && isOutOfPlace(*conflict.write))
        byWrite.try_emplace(conflict.write, &conflict);
  }

  bool isOutOfPlace(OpOperand &operand) const {
    return isa<TensorType>(operand.get().getType()) &&
           state.getOptions().dynCastBufferizableOp(operand.getOwner()) &&
           !state.isInPlace(operand);
  }

  RootCause ofOperand(OpOperand &operand) const {
    RootCause cause =
        about(operand.getOwner(),
              state.canOmitTensorCopy(operand) ? "needs a new buffer" : "needs a copy");
    addReason(cause, operand);
    return cause;
  }

  /// For an op that must work in place and cannot, which ends the analysis before it begins.
  std::optional<RootCause> ofRefusal() const {
    if (conflicts.empty())
      return std::nullopt;
    const Conflict &conflict = conflicts.back();
    OpOperand *write = conflict.write ? conflict.write : writeTo(conflict.readOnly);
    if (!write)
      return std::nullopt;
    RootCause cause = about(write->getOwner(), "cannot be bufferized in place, as it must be");
    describe(cause, conflict, write);
    return cause;
  }

  /// For a loop that does not yield the buffer that `carried` came in. `blamed` gains the operand
  /// at which the two part.
  RootCause ofYield(OpOperand &yielded, Value carried, llvm::DenseSet<OpOperand *> &blamed) const {
    RootCause cause =
        about(yielded.getOwner(), "does not yield the buffer of " + wording.value(carried));
    Value origin = yielded.get();
    OpOperand *parting = isOutOfPlace(yielded) ? &yielded : nullptr;
    while (!parting && isa<OpResult>(origin)) {
      auto sources = state.getAliasingOpOperands(origin);
      if (sources.getNumAliases() != 1)
        break;
      OpOperand *source = sources.begin()->opOperand;
      if (isOutOfPlace(*source))
        parting = source;
      else
        origin = source->get();
    }
    if (parting && state.areAliasingBufferizedValues(parting->get(), carried)) {
      blamed.insert(parting);
      addReason(cause, *parting);
    } else {
      origin = parting ? parting->get() : origin;
      cause.reason = formatText(origin == yielded.get() ? "it yields {0} in its place"
                                                        : "it yields {0}, which is built on {1}",
                                wording.value(yielded.get()), wording.value(origin));
      cause.fix = formatText("compute it with {0} as its destination", wording.value(carried));
      if (Operation *maker = origin.getDefiningOp())
        cause.evidence.push_back(wording.evidence("gives another buffer", maker));
    }
    if (!state.getOptions().allowReturnAllocsFromLoops)
      cause.fix += ". Or accept a copy in each iteration, with allow-return-allocs-from-loops";
    cause.evidence.push_back(
        wording.evidence("yields " + wording.value(yielded.get()), yielded.getOwner()));
    return cause;
  }

private:
  static RootCause about(Operation *op, std::string verdict) {
    return {
        .kind = RootCause::Kind::Bufferize, .subject = placeOf(op), .verdict = std::move(verdict)};
  }

  /// Whether `value` would share a buffer with `operand`, were that in place.
  bool wouldShare(OpOperand &operand, Value value) const {
    return state.areAliasingBufferizedValues(operand.get(), value) ||
           llvm::any_of(state.getAliasingValues(operand), [&](auto alias) {
             return state.areAliasingBufferizedValues(alias.value, value);
           });
  }

  /// A write in place to `value` or to a view of it.
  OpOperand *writeTo(Value value) const {
    OpOperand *found = nullptr;
    state.applyOnAliases(value, [&](Value alias) {
      for (OpOperand &use : alias.getUses())
        if (!found && state.bufferizesToMemoryWrite(use) && state.isInPlace(use))
          found = &use;
    });
    return found;
  }

  /// The marks do not name the operand that gave way. It is the write itself, or one that would
  /// have joined the buffers of the write and the read.
  const Conflict *conflictOf(OpOperand &operand) const {
    if (const Conflict *own = byWrite.lookup(&operand))
      return own;
    auto found = llvm::find_if(conflicts, [&](const Conflict &conflict) {
      if (conflict.readOnly)
        return wouldShare(operand, conflict.readOnly);
      return !byWrite.contains(conflict.write) && wouldShare(operand, conflict.write->get()) &&
             wouldShare(operand, conflict.read->get());
    });
    return found == conflicts.end() ? nullptr : &*found;
  }

  void addReason(RootCause &cause, OpOperand &operand) const {
    const Conflict *conflict = conflictOf(operand);
    if (!conflict) {
      cause.reason = formatText("MLIR does not reuse {0}, and names no conflict",
                                wording.value(operand.get()));
      return;
    }
    OpOperand *write = conflict->write;
    if (!write && state.bufferizesToMemoryWrite(operand))
      write = &operand;
    for (auto alias : state.getAliasingValues(operand))
      write = write ? write : writeTo(alias.value);
    describe(cause, *conflict, write ? write : &operand);
  }

  static std::string lineOf(Operation *op) {
    OpMention mention = mentionOf(op);
    return mention.line ? lineText(mention.line, mention.file) : mention.name;
  }

  void describe(RootCause &cause, const Conflict &conflict, OpOperand *write) const {
    Operation *writer = write->getOwner();
    std::string written = wording.value(write->get());
    cause.evidence.push_back(wording.evidence("writes " + written, writer));
    if (conflict.readOnly)
      describeReadOnly(cause, conflict.readOnly, *write);
    else
      describeOverwrite(cause, *write, *conflict.read);
  }

  void describeOverwrite(RootCause &cause, OpOperand &write, OpOperand &read) const {
    Operation *writer = write.getOwner(), *reader = read.getOwner();
    std::string written = wording.value(write.get()), old = wording.value(read.get());
    if (!StringRef(old).starts_with("%"))
      old = "contents of " + old;
    std::string writes = formatText("{0} writes {1}", lineOf(writer), written);
    if (write.get() != read.get())
      writes += ", which would share its buffer with " + wording.value(read.get());
    cause.fix = formatText("give {0} a destination of its own", lineOf(writer));
    if (reader == writer) {
      cause.reason = formatText("{0}, while it still reads the old {1}", writes, old);
    } else if (comesAfter(reader, writer)) {
      cause.reason =
          formatText("{0}, and {1} reads the old {2} afterwards", writes,
                     lineOf(reader) == lineOf(writer) ? mentionText(reader) : lineOf(reader), old);
      cause.fix = "read it before the write, or " + cause.fix;
    } else {
      cause.reason = formatText("{0}, and {1} may read the old {2} in a later iteration", writes,
                                lineOf(reader), old);
    }
    if (reader == writer && write.get() == read.get() && &write == &read) {
      cause.reason =
          formatText("{0} updates {1} in a loop, and each iteration starts from the old {2}",
                     lineOf(writer), written, old);
      cause.fix = "carry it through the loop in iter_args";
    }
    cause.evidence.push_back(wording.evidence("reads the old " + old, reader));
  }

  static bool comesAfter(Operation *late, Operation *early) {
    for (; early && early->getBlock(); early = early->getParentOp())
      if (Operation *beside = early->getBlock()->findAncestorOpInBlock(*late))
        return early->isBeforeInBlock(beside);
    return true;
  }

  void describeReadOnly(RootCause &cause, Value readOnly, OpOperand &write) const {
    Operation *maker = readOnly.getDefiningOp();
    Operation *owner = maker ? maker : readOnly.getParentBlock()->getParentOp();
    const char *why = "may not be written";
    cause.fix = formatText("give {0} a destination of its own", lineOf(write.getOwner()));
    if (owner->hasTrait<OpTrait::ConstantLike>()) {
      why = "is a constant";
      cause.fix = "start from a tensor.empty, and fill it";
    } else if (isa<bufferization::ToTensorOp>(owner)) {
      why = "is not marked writable";
      cause.fix = "add writable to its bufferization.to_tensor";
    } else if (isa<FunctionOpInterface>(owner) && !state.getOptions().bufferizeFunctionBoundaries) {
      why = "is an argument, and so read-only without bufferize-function-boundaries";
      cause.fix = "add the option bufferize-function-boundaries";
    } else if (isa<FunctionOpInterface>(owner)) {
      why = "is an argument that is not writable";
      cause.fix = "mark it {bufferization.writable = true}";
    }
    cause.reason = formatText("{0} writes {1}{2}, which {3}", lineOf(write.getOwner()),
                              write.get() == readOnly ? "" : "into ", wording.value(readOnly), why);
    cause.evidence.push_back(wording.evidence("defines " + wording.value(readOnly), owner));
  }

  const OneShotAnalysisState &state;
  const Wording &wording;
  std::vector<Conflict> conflicts;
  llvm::DenseMap<OpOperand *, const Conflict *> byWrite;
};

/// What a loop's terminators hand on, each with the argument whose buffer it should be.
SmallVector<std::pair<OpOperand *, Value>> carriedBy(Operation *op) {
  SmallVector<std::pair<OpOperand *, Value>> carried;
  auto add = [&](MutableArrayRef<OpOperand> yielded, ArrayRef<BlockArgument> arguments) {
    for (auto [operand, argument] : llvm::zip(yielded, arguments))
      if (isa<TensorType>(operand.get().getType()) && isa<TensorType>(argument.getType()))
        carried.emplace_back(&operand, argument);
  };
  if (auto loop = dyn_cast<scf::ForOp>(op))
    add(loop.getBody()->getTerminator()->getOpOperands(), loop.getRegionIterArgs());
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    add(loop.getConditionOp()->getOpOperands().drop_front(), loop.getBeforeArguments());
    add(loop.getYieldOp()->getOpOperands(), loop.getAfterArguments());
  }
  return carried;
}

} // namespace

std::vector<RootCause> explainCopies(Operation *root, const OneShotAnalysisState &state,
                                     bool analysisFailed, const Wording &wording) {
  CopyExplainer explainer(root, state, wording);
  std::vector<RootCause> causes;
  // Until the analysis proper has run, every operand counts as out of place.
  if (analysisFailed && state.getStatNumTensorOutOfPlace() == 0)
    if (std::optional<RootCause> refusal = explainer.ofRefusal()) {
      refusal->fatal = true;
      return {*refusal};
    }
  llvm::DenseSet<OpOperand *> blamed;
  root->walk([&](Operation *op) {
    for (auto [yielded, carried] : carriedBy(op))
      if (state.getOptions().isOpAllowed(op) &&
          !state.areEquivalentBufferizedValues(yielded->get(), carried))
        causes.emplace_back(explainer.ofYield(*yielded, carried, blamed)).fatal =
            analysisFailed && !state.getOptions().allowReturnAllocsFromLoops;
  });
  root->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      // Giving an empty tensor a buffer is what anyone expects.
      if (explainer.isOutOfPlace(operand) && !blamed.contains(&operand) &&
          !state.hasUndefinedContents(&operand))
        causes.push_back(explainer.ofOperand(operand));
  });
  return causes;
}

void eraseConflictMarks(Operation *root) {
  root->walk([](Operation *op) {
    for (NamedAttribute attribute : llvm::to_vector(op->getDiscardableAttrs()))
      if (ConflictMark::parse(attribute.getName()))
        op->removeDiscardableAttr(attribute.getName());
  });
}

} // namespace tilescope
