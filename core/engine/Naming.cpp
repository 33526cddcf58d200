#include "core/engine/Naming.h"

#include "core/engine/PrintedModule.h"
#include "core/text/Scanner.h"

#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace tilescope {

static bool isNumber(llvm::StringRef name) { return llvm::isDigit(name[1]); }

static uint32_t lastLineIn(mlir::Region &region, const PrintedModule &printed) {
  uint32_t last = 0;
  for (mlir::Block &block : llvm::reverse(region))
    for (mlir::Operation &op : llvm::reverse(block)) {
      if (!printed.shows(&op))
        continue;
      last = printed.lineOf(&op);
      for (mlir::Region &nested : op.getRegions())
        last = std::max(last, lastLineIn(nested, printed));
      return last;
    }
  return last;
}

/// The regions in the order in which they are printed, each with the line of its first op.
static auto regionsInText(mlir::Operation *op, const PrintedModule &printed) {
  llvm::SmallVector<std::pair<uint32_t, mlir::Region *>, 2> regions;
  for (mlir::Region &region : op->getRegions())
    if (!region.empty()) {
      bool showsOps = !region.front().empty() && printed.shows(&region.front().front());
      regions.emplace_back(showsOps ? printed.lineOf(&region.front().front()) : 0, &region);
    }
  if (llvm::none_of(regions, [](const auto &each) { return each.first == 0; }))
    llvm::sort(regions, llvm::less_first());
  return regions;
}

Naming::Naming(const PrintedModule &printed, const SourceNames &source)
    : origins(printed, source), printed(printed), source(source) {
  nameRegions(printed.module());
  for (auto &entry : meanings)
    std::ranges::stable_sort(entry.second, {}, &Meaning::fromLine);
}

void Naming::nameRegions(mlir::Operation *op) {
  if (op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
    lastNumbers = {};
  uint32_t fromLine = printed.lineOf(op);
  for (auto [firstLine, region] : regionsInText(op, printed)) {
    nameRegion(*region, fromLine);
    fromLine = std::max(fromLine, lastLineIn(*region, printed)) + 1;
  }
}

void Naming::nameRegion(mlir::Region &region, uint32_t fromLine) {
  size_t outer = visibleInOrder.size();
  // The parser binds results after the op's regions, so the file may use a name in both. Where a
  // use can come before its definition, it must not meet the inner one.
  bool mayUseEarly = !region.hasOneBlock() || mlir::mayBeGraphRegion(region);
  auto namesLate = [&](mlir::Operation &op) { return !mayUseEarly && origins.of(&op).isHeir; };
  auto shownIn = [&](mlir::Block &block) {
    return llvm::make_filter_range(block, [&](mlir::Operation &op) { return printed.shows(&op); });
  };
  for (mlir::Block &block : region) {
    for (mlir::BlockArgument argument : block.getArguments())
      if (printed.shows(argument))
        bind(argument, chooseForArgument(argument), fromLine);
    if (mayUseEarly)
      for (mlir::Operation &op : shownIn(block))
        nameResults(&op, fromLine);
  }
  for (mlir::Block &block : region)
    for (mlir::Operation &op : shownIn(block)) {
      if (!mayUseEarly && !namesLate(op))
        nameResults(&op, fromLine);
      nameRegions(&op);
      if (namesLate(op))
        nameResults(&op, fromLine);
    }
  for (const std::string &name : llvm::drop_begin(visibleInOrder, outer))
    visible.erase(name);
  visibleInOrder.resize(outer);
}

/// The variable of the file's loop in whose place `value` indexes buffers. Empty where there is
/// none, or several.
static llvm::StringRef variableReplacedBy(mlir::Value value, const Origins &origins) {
  llvm::StringRef name;
  for (mlir::OpOperand &use : value.getUses()) {
    const SourceNames::Written *written = origins.of(use.getOwner()).written;
    if (!written || written->variables.size() != use.getOwner()->getNumOperands() ||
        llvm::none_of(use.getOwner()->getOperandTypes(), llvm::IsaPred<mlir::ShapedType>))
      continue;
    llvm::StringRef here = written->variables[use.getOperandNumber()];
    if (here.empty() || (!name.empty() && name != here))
      return {};
    name = here;
  }
  return name;
}

/// The same for a loop within that starts at `value`, as a tile's does.
static llvm::StringRef variableTiledBy(mlir::Value value, const Origins &origins) {
  for (mlir::Operation *user : value.getUsers()) {
    auto loop = mlir::dyn_cast<mlir::LoopLikeOpInterface>(user);
    std::optional<mlir::Value> inner = loop ? loop.getSingleInductionVar() : std::nullopt;
    if (!inner || user->getOperand(0) != value)
      continue;
    llvm::StringRef name = variableReplacedBy(*inner, origins);
    if (name.empty())
      name = variableTiledBy(*inner, origins);
    if (!name.empty())
      return name;
  }
  return {};
}

/// The variable of the file whose tile `argument` walks, going by where its loop starts.
static llvm::StringRef variableOfTile(mlir::BlockArgument argument, const Origins &origins) {
  auto loop = mlir::dyn_cast<mlir::LoopLikeOpInterface>(argument.getOwner()->getParentOp());
  if (!loop || loop.getSingleInductionVar() != argument || loop->getNumOperands() == 0)
    return {};
  auto start = mlir::dyn_cast<mlir::BlockArgument>(loop->getOperand(0));
  bool startsAtVariable =
      start && mlir::isa<mlir::LoopLikeOpInterface>(start.getOwner()->getParentOp());
  return startsAtVariable ? variableTiledBy(start, origins) : "";
}

/// A pass that makes new loops gives their variables a loop's location, so their uses must tell.
NameGroups Naming::chooseForArgument(mlir::BlockArgument argument) {
  Origin origin = origins.of(argument);
  bool isOfArgument = origin.written && !origin.written->op;
  if (!isOfArgument && argument.getType().isIndex()) {
    if (llvm::StringRef name = variableReplacedBy(argument, origins); !name.empty())
      return {{visible.contains(name) ? numbered(name) : name.str()}};
    if (llvm::StringRef name = variableTiledBy(argument, origins); !name.empty())
      return {{numbered(name)}};
    if (llvm::StringRef name = variableOfTile(argument, origins); !name.empty())
      return {{visible.contains(name) ? numbered(name) : name.str()}};
  }
  return choose(argument, origin, false);
}

/// A conversion or a cast has the location of the op that needs it, but is made from its operand.
static Origin originOfResults(mlir::Operation *op, const Origins &origins) {
  Origin own = origins.of(op);
  auto isOriginItself = [&](mlir::Operation *user) {
    Origin other = origins.of(user);
    return other.isHeir && other.written == own.written && other.written->op == user->getName();
  };
  if (own.isHeir || op->getNumOperands() != 1 || llvm::none_of(op->getUsers(), isOriginItself))
    return own;
  mlir::Value operand = op->getOperand(0);
  auto argument = mlir::dyn_cast<mlir::BlockArgument>(operand);
  Origin given = argument ? origins.of(argument) : origins.of(operand.getDefiningOp());
  return given.written && given.written->names.size() == 1 ? Origin{given.written} : own;
}

void Naming::nameResults(mlir::Operation *op, uint32_t fromLine) {
  if (op->getNumResults() == 0)
    return;
  NameGroups groups = choose(op->getResults(), originOfResults(op, origins),
                             op->hasTrait<mlir::OpTrait::ConstantLike>());
  bind(op->getResults(), groups, fromLine);
  std::string &list = resultLists[printed.lineOf(op)];
  for (const NameGroup &group : groups)
    list += (list.empty() ? "" : ", ") + group.name +
            (group.count > 1 ? ":" + std::to_string(group.count) : "");
}

bool Naming::isFree(llvm::StringRef name) const {
  return !visible.contains(name) && !source.usesName(name);
}

std::string Naming::numbered(llvm::StringRef stem) {
  // A name that starts with a digit may hold nothing else.
  std::string prefix = (isNumber(stem) ? "%_" + stem.drop_front() + "_" : stem + "_").str();
  for (unsigned &last = lastNumbers[stem];;)
    if (std::string name = prefix + std::to_string(++last); isFree(name))
      return name;
}

NameGroups Naming::choose(mlir::ValueRange values, Origin origin, bool isConstant) {
  auto count = static_cast<unsigned>(values.size());
  std::string own = llvm::StringRef(printed.printedNameOf(values.front())).split('#').first.str();
  if (origin.written && !origin.written->names.empty()) {
    const NameGroups &given = origin.written->names;
    auto isVisible = [&](const NameGroup &group) { return visible.contains(group.name); };
    if (origin.isHeir && llvm::none_of(given, isVisible))
      return given;
    // `%c0` says more than the name of the op that needed it.
    bool wasConstant =
        origin.written->op && origin.written->op->hasTrait<mlir::OpTrait::ConstantLike>();
    if (!isConstant || wasConstant || isNumber(own))
      return {{numbered(given.front().name), count}};
  }
  // The printer's number would be taken for one of the file's.
  if (isNumber(own) && source.usesNumbers)
    own.insert(1, "t");
  return {{isFree(own) ? own : numbered(own), count}};
}

void Naming::bind(mlir::ValueRange values, const NameGroups &groups, uint32_t fromLine) {
  auto value = values.begin();
  for (const NameGroup &group : groups) {
    visible.insert(group.name);
    visibleInOrder.push_back(group.name);
    for (unsigned index = 0; index < group.count; ++index, ++value) {
      names[*value] = group.count > 1 ? group.name + "#" + std::to_string(index) : group.name;
      meanings[printed.printedNameOf(*value)].push_back({fromLine, *value});
    }
  }
}

llvm::StringRef Naming::of(mlir::Value value) const {
  auto found = names.find(value);
  return found == names.end() ? llvm::StringRef() : found->second;
}

void Naming::renameLine(llvm::StringRef line, uint32_t number, std::string &out) const {
  if (auto results = resultLists.find(number);
      results != resultLists.end() && line.ltrim().starts_with("%")) {
    out.append(line.take_front(line.find('%'))).append(results->second);
    line = line.substr(line.find(" = "));
  }
  const char *copied = line.begin();
  for (llvm::StringRef name; !(name = takeName<'%'>(line)).empty();) {
    if (line.starts_with("#"))
      name = {name.data(), name.size() + nameAt(line).size()};
    auto found = meanings.find(name);
    if (found == meanings.end())
      continue;
    llvm::ArrayRef<Meaning> further = llvm::ArrayRef(found->second).drop_front();
    const Meaning *later = std::ranges::upper_bound(further, number, {}, &Meaning::fromLine);
    out.append(copied, name.begin()).append(of(later[-1].value));
    copied = name.end();
  }
  out.append(copied, line.end());
}

std::string Naming::renamedText() const {
  std::string text;
  text.reserve(printed.text().size());
  uint32_t number = 0;
  for (llvm::StringRef line : llvm::split(printed.text(), '\n')) {
    if (number++)
      text += '\n';
    renameLine(line, number, text);
  }
  return text;
}

} // namespace tilescope
