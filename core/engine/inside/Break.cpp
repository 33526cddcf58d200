#include "core/base/Wire.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/inside/Moment.h"
#include "core/engine/inside/recorded/Recorded.h"

#include "llvm/Support/Regex.h"

namespace tilescope {
namespace {

using When = BreakRequest::When;

class Search {
public:
  Search(const BreakRequest &request, Replay &replay)
      : request(request), replay(replay), expression(request.text, llvm::Regex::Newline) {}

  llvm::Expected<std::optional<StepRef>> run() {
    std::string problem;
    if (request.when == When::TextMatches && !expression.isValid(problem))
      return makeError("'{0}' is not a regular expression: {1}", request.text, problem);

    // A child's own step still has children to come.
    uint32_t first = request.from.index + request.from.children.empty();
    bool held = true;
    for (uint32_t step = first - 1; step <= replay.program().passes.size(); ++step) {
      llvm::Expected<mlir::ModuleOp> module = replay.viewAt(step);
      // Another tool's patterns are known even where its IR does not load.
      bool broke = !module && !(isRecorded(replay) && request.when == When::PatternFires);
      bool holds = module && holdsIn(*module);
      llvm::consumeError(module.takeError());
      bool turns = holds && !held;
      held = holds;
      if (step < first)
        continue;
      llvm::Expected<std::optional<StepRef>> found = within(step, turns);
      if (!found || *found || broke)
        return found;
    }
    return std::nullopt;
  }

private:
  bool holdsIn(mlir::ModuleOp module) const {
    if (request.when == When::PatternFires)
      return false;
    if (request.when == When::TextMatches)
      return expression.match(printIr(module, mlir::OpPrintingFlags().assumeVerified()));
    bool present = module
                       ->walk([&](mlir::Operation *op) {
                         return op->getName().getStringRef() == request.text
                                    ? mlir::WalkResult::interrupt()
                                    : mlir::WalkResult::advance();
                       })
                       .wasInterrupted();
    return present == (request.when == When::OpAppears);
  }

  /// Whether the record of a child is enough to stop at it.
  bool isSought(const Child &child, bool turns) const {
    if (request.when == When::PatternFires)
      return llvm::StringRef(child.name).contains_insensitive(request.text);
    bool makesOp = llvm::is_contained(child.created, request.text) && child.op.name != request.text;
    return request.when == When::OpAppears && !turns && makesOp;
  }

  /// `turns` says that the condition holds after this step and did not before it.
  llvm::Expected<std::optional<StepRef>> within(uint32_t step, bool turns) {
    bool byRecord = request.when == When::PatternFires || request.when == When::OpAppears;
    if (!turns && !byRecord)
      return std::nullopt;
    std::vector<Child> children;
    if (replay.program().has(Capability::Rewrites) || request.when == When::PatternFires) {
      llvm::Expected<InsideRequest::Answer> inside = listChildren(replay, {step});
      if (!inside)
        return inside.takeError();
      children = std::move(inside->children);
    }

    for (const Child &child : children)
      if (isSought(child, turns) && request.from < StepRef{step, child.path})
        return StepRef{step, child.path};
    if (!turns)
      return std::nullopt;
    StepRef turn = bisect(step, children, {});
    // The whole step is the answer only for a search that starts before it.
    bool ahead = turn.children.empty() ? request.from.index < step : request.from < turn;
    return ahead ? std::optional(turn) : std::nullopt;
  }

  /// The child below `parent` after which the condition holds, or `parent` where it is none's
  /// doing.
  StepRef bisect(uint32_t step, llvm::ArrayRef<Child> children,
                 const std::vector<uint32_t> &parent) {
    std::vector<StepRef> level;
    for (const Child &child : children)
      if (llvm::ArrayRef(child.path).drop_back() == llvm::ArrayRef(parent))
        level.push_back({step, child.path});
    auto turn = llvm::partition_point(level, [&](const StepRef &moment) {
      auto look = [&](mlir::ModuleOp module) { return encode(holdsIn(module)); };
      return llvm::expectedToOptional(lookAtMoment(replay, moment, look)) != encode(true);
    });
    return turn == level.end() ? StepRef{step, parent} : bisect(step, children, turn->children);
  }

  const BreakRequest &request;
  Replay &replay;
  llvm::Regex expression;
};

} // namespace

llvm::Expected<BreakRequest::Answer> findBreak(Replay &replay, const BreakRequest &request) {
  return Search(request, replay).run();
}

} // namespace tilescope
