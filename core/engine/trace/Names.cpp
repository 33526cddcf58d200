#include "core/engine/trace/Names.h"

#include "core/base/Wire.h"
#include "core/engine/Naming.h"
#include "core/engine/PrintedModule.h"
#include "core/engine/inside/Arithmetic.h"
#include "core/engine/inside/Moment.h"

namespace tilescope {
namespace {

/// A fused or inlined op can have any number of places.
constexpr size_t linksPerOp = 8;

/// What does the arithmetic comes first, then the op itself, then what only serves them.
uint32_t weightOf(mlir::Operation *op, Origin origin) {
  if (op->hasTrait<mlir::OpTrait::ConstantLike>())
    return origin.isHeir;
  bool isItself = origin.isHeir && origin.written->op == op->getName();
  return 2 + origin.isHeir + 2 * static_cast<uint32_t>(arithmeticOf(op)) + (isItself ? 16 : 0);
}

class Linker {
public:
  Linker(const PrintedModule &printed, const SourceNames &source)
      : printed(printed), source(source) {
    result.files = {source.file};
  }

  SourceLinks run() && {
    printed.module()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (printed.shows(op))
        link(op);
    });
    std::ranges::stable_sort(result.links, {}, &SourceLink::printedLine);
    return std::move(result);
  }

private:
  void link(mlir::Operation *op) {
    Origin origin = printed.naming().origins.of(op);
    uint32_t weight = weightOf(op, origin);
    size_t first = result.links.size();
    auto add = [&](uint32_t file, uint32_t line, uint32_t lastLine) {
      auto own = llvm::ArrayRef(result.links).drop_front(first);
      auto covers = [&](const SourceLink &each) { return each.covers(file, line); };
      if (line && own.size() < linksPerOp && llvm::none_of(own, covers))
        result.links.push_back({printed.lineOf(op), file, line, std::max(line, lastLine), weight});
    };
    if (origin.written) {
      add(SourceLinks::input, origin.written->line, origin.written->lastLine);
      llvm::SmallVector<mlir::Location, 1> places = source.placesIn(op->getLoc());
      for (mlir::Location place : llvm::drop_begin(places)) {
        const SourceNames::Written &other = namesakeOf(source.at(place));
        add(SourceLinks::input, other.line, other.lastLine);
      }
    }
    op->getLoc()->walk([&](mlir::Location part) {
      auto place = mlir::dyn_cast<mlir::FileLineColRange>(part);
      if (place && place.getFilename() != source.file)
        add(indexOf(place.getFilename()), place.getStartLine(), place.getEndLine());
      return mlir::WalkResult::advance();
    });
    // The arithmetic within a named linalg op has no location, and neither has what is made of it.
    mlir::Operation *parent = op->getParentOp();
    if (result.links.size() == first && parent &&
        !parent->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
      for (const SourceLink &link : linksOfParents.lookup(parent))
        add(link.file, link.line, link.lastLine);
    if (op->getNumRegions() > 0)
      linksOfParents[op] = llvm::ArrayRef(result.links).drop_front(first);
  }

  uint32_t indexOf(mlir::StringAttr file) {
    auto [entry, isNew] = indices.try_emplace(file, result.files.size());
    if (isNew)
      result.files.push_back(file.str());
    return entry->second;
  }

  const PrintedModule &printed;
  const SourceNames &source;
  llvm::DenseMap<mlir::StringAttr, uint32_t> indices;
  llvm::DenseMap<mlir::Operation *, std::vector<SourceLink>> linksOfParents;
  SourceLinks result;
};

} // namespace

llvm::Expected<NamesRequest::Answer> nameStep(Replay &replay, const NamesRequest &request) {
  const SourceNames &source = replay.sourceNames();
  mlir::OpPrintingFlags flags;
  flags.enableDebugInfo(request.locations).printGenericOpForm(request.generic);
  auto describe = [&](mlir::ModuleOp module) {
    PrintedModule printed(module, source, flags);
    AliasedText named = printed.namedText();
    return NamesRequest::Answer{std::move(named.text), std::move(named.aliases),
                                Linker(printed, source).run()};
  };
  if (request.step.children.empty()) {
    llvm::Expected<mlir::ModuleOp> module = replay.viewAt(request.step.index);
    if (!module)
      return module.takeError();
    return describe(*module);
  }
  flags.assumeVerified();
  llvm::Expected<std::string> seen = lookAtMoment(
      replay, request.step, [&](mlir::ModuleOp module) { return encode(describe(module)); });
  if (!seen)
    return seen.takeError();
  return decode<NamesRequest::Answer>(*seen);
}

} // namespace tilescope
