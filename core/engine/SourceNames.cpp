#include "core/engine/SourceNames.h"

#include "core/base/Error.h"
#include "core/model/Snapshot.h"
#include "core/model/Weights.h"
#include "core/text/Scanner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace tilescope {

static std::string textOf(llvm::SMRange range) {
  return {range.Start.getPointer(), range.End.getPointer()};
}

static std::vector<mlir::Operation *> opsIn(mlir::Block &block) {
  std::vector<mlir::Operation *> ops;
  block.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) { ops.push_back(op); });
  return ops;
}

static std::vector<Alias> aliasesOf(const mlir::AsmParserState &state) {
  std::vector<Alias> aliases;
  for (const auto &each : state.getAttributeAliasDefs())
    if (each.value && !mlir::isa<mlir::LocationAttr>(each.value))
      aliases.push_back({"#" + each.name.str(), formatText("{0}", each.value)});
  for (const auto &each : state.getTypeAliasDefs())
    if (each.value)
      aliases.push_back({"!" + each.name.str(), formatText("{0}", each.value)});
  // Each printing numbers distinct attributes afresh, so their text does not tell them apart.
  for (Alias &alias : aliases)
    if (llvm::StringRef(alias.text).contains("distinct["))
      alias.text.clear();
  return aliases;
}

/// By name, the aliases that mean the same as another.
static llvm::StringMap<Alias> twinsAmong(llvm::ArrayRef<Alias> aliases) {
  llvm::StringMap<unsigned> counts;
  for (const Alias &alias : aliases)
    ++counts[alias.text];
  llvm::StringMap<Alias> twins;
  for (const Alias &alias : aliases)
    if (!alias.text.empty() && counts[alias.text] > 1)
      twins[alias.name] = alias;
  return twins;
}

static std::vector<Alias> mentionedIn(llvm::StringRef text, const llvm::StringMap<Alias> &aliases) {
  std::vector<Alias> mentioned;
  for (llvm::StringRef name; !(name = takeName<'#', '!'>(text)).empty();)
    if (auto found = aliases.find(name); found != aliases.end())
      mentioned.push_back(found->second);
  return mentioned;
}

/// Text of the same length that parses quickly: each stand-in is a resource without data.
static std::string withoutWeights(llvm::StringRef text) {
  std::string parsable = text.str();
  auto overwrite = [&](size_t begin, size_t end, std::string words) {
    words.resize(end - begin, ' ');
    parsable.replace(begin, end - begin, words);
  };
  for (const StandIn &standIn : standInsOf(text)) {
    size_t begin = standIn.place.data() - text.data(), end = begin + standIn.place.size();
    size_t closing = text.substr(end).starts_with("\"") ? 1 : 0;
    llvm::StringRef before = text.take_front(begin);
    if (before.consume_back("dense<\"0x") || before.consume_back("dense<["))
      overwrite(before.size(), end + closing, "dense_resource<weights");
    else if (closing)
      overwrite(begin, end + closing, "\"");
  }
  return parsable;
}

SourceNames::SourceNames(const Source &source, mlir::ModuleOp input) : file(source.name) {
  if (isBytecode(source.bytes))
    return;
  llvm::SourceMgr buffers;
  const std::string text = withoutWeights(source.bytes);
  buffers.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text, source.name), {});
  // A context of its own keeps the file's resources from being defined twice.
  mlir::MLIRContext context(input->getContext()->getDialectRegistry(),
                            mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  mlir::FallbackAsmResourceMap resources;
  mlir::AsmParserState state;
  mlir::Block block;
  mlir::ParserConfig config(&context, /*verifyAfterParse=*/false, &resources);
  if (mlir::failed(mlir::parseAsmSourceFile(buffers, &block, config, &state)))
    return;
  aliases = aliasesOf(state);

  std::vector<mlir::Operation *> loaded = opsIn(*input.getBody());
  if (llvm::hasSingleElement(block) && mlir::isa<mlir::ModuleOp>(block.front()))
    loaded.insert(loaded.begin(), input);
  for (auto [asParsed, asLoaded] : llvm::zip(opsIn(block), loaded))
    read(text, asParsed, asLoaded, state);

  Snapshot lines(source.bytes);
  llvm::StringMap<Alias> twins = twinsAmong(aliases);
  hasTwinAliases = !twins.empty();
  for (auto &[location, entries] : written)
    for (Written &entry : entries) {
      entry.line = lines.lineAt(entry.begin);
      entry.lastLine = entry.showsRegion ? entry.line : lines.lineAt(entry.end - 1);
      if (!hasTwinAliases || !entry.op)
        continue;
      llvm::StringRef own = lines.text().slice(entry.begin, entry.end);
      entry.twinAliases = mentionedIn(entry.showsRegion ? own.split("{\n").first : own, twins);
    }
}

static std::vector<std::string> variablesOf(mlir::Operation *op,
                                            const mlir::AsmParserState &state) {
  std::vector<std::string> names;
  if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<mlir::ShapedType>))
    return names;
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    auto argument = mlir::dyn_cast<mlir::BlockArgument>(operand);
    if (!argument || !argument.getType().isIndex() ||
        !mlir::isa_and_present<mlir::LoopLikeOpInterface>(argument.getOwner()->getParentOp()))
      continue;
    const auto *block = state.getBlockDef(argument.getOwner());
    if (!block || argument.getArgNumber() >= block->arguments.size())
      continue;
    if (llvm::SMRange name = block->arguments[argument.getArgNumber()].loc; name.isValid()) {
      names.resize(op->getNumOperands());
      names[index] = textOf(name);
    }
  }
  return names;
}

void SourceNames::read(llvm::StringRef text, mlir::Operation *parsed, mlir::Operation *loaded,
                       const mlir::AsmParserState &state) {
  auto offsetOf = [&](llvm::SMLoc place) { return size_t(place.getPointer() - text.data()); };
  const auto *definition = state.getOpDef(parsed);
  if (!definition)
    return;
  Written entry{.op = loaded->getName(),
                .types = llvm::to_vector<1>(loaded->getResultTypes()),
                .begin = offsetOf(definition->loc.Start),
                .end = offsetOf(definition->scopeLoc.End),
                .variables = variablesOf(parsed, state)};
  llvm::ArrayRef groups = definition->resultGroups;
  for (auto [index, group] : llvm::enumerate(groups)) {
    unsigned end =
        index + 1 < groups.size() ? groups[index + 1].startIndex : loaded->getNumResults();
    entry.names.push_back({textOf(group.definition.loc), end - group.startIndex});
    entry.begin = std::min(entry.begin, offsetOf(group.definition.loc.Start));
  }
  for (auto [parsedRegion, region] : llvm::zip(parsed->getRegions(), loaded->getRegions()))
    for (auto [parsedBlock, block] : llvm::zip(parsedRegion, region)) {
      const auto *known = state.getBlockDef(&parsedBlock);
      if (!known)
        continue;
      entry.showsRegion = true;
      for (auto [name, argument] : llvm::zip(known->arguments, block.getArguments()))
        if (name.loc.isValid())
          add(argument.getLoc(), {.types = {argument.getType()},
                                  .names = {{textOf(name.loc)}},
                                  .begin = offsetOf(name.loc.Start),
                                  .end = offsetOf(name.loc.End)});
    }
  add(loaded->getLoc(), std::move(entry));
}

void SourceNames::add(mlir::Location location, Written entry) {
  for (const NameGroup &group : entry.names) {
    valueNames.insert(group.name);
    usesNumbers |= llvm::isDigit(group.name[1]);
  }
  written[location].push_back(std::move(entry));
}

llvm::ArrayRef<SourceNames::Written> SourceNames::at(mlir::Location location) const {
  auto found = written.find(location);
  return found == written.end() ? llvm::ArrayRef<Written>() : found->second;
}

llvm::SmallVector<mlir::Location, 1> SourceNames::placesIn(mlir::Location location) const {
  if (written.contains(location))
    return {location};
  llvm::SmallVector<mlir::Location, 1> places;
  location->walk([&](mlir::Location part) {
    if (mlir::isa<mlir::UnknownLoc>(part) || !written.contains(part))
      return mlir::WalkResult::advance();
    places.push_back(part);
    return mlir::WalkResult::skip();
  });
  return places;
}

} // namespace tilescope
