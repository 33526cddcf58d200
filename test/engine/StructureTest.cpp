// The structure that is read from text, held to what MLIR's own parser makes of the same text.
#include "core/text/structure/Structure.h"

#include "core/base/Error.h"
#include "core/engine/PrintedModule.h"
#include "passes/common/Upstream.h"
#include "test/support/Test.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/Diagnostics.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Id = Structure::Id;
constexpr const char *same = "the same";

class Comparison {
public:
  Comparison(mlir::MLIRContext &context, llvm::StringRef text) : context(context) {
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text), {});
    parses = mlir::succeeded(
        mlir::parseAsmSourceFile(sources, &top, mlir::ParserConfig(&context), &written));
    ir = readStructure(sources.getMemoryBuffer(1)->getBuffer());
  }

  /// The first difference, or `same`.
  std::string difference() {
    if (!ir.flaw.empty())
      return ir.flaw;
    // Ops that a parser adds by itself are not in the text.
    std::vector<std::pair<const char *, mlir::Operation *>> ops;
    for (const auto &definition : written.getOpDefs())
      ops.emplace_back(definition.loc.Start.getPointer(), definition.op);
    llvm::sort(ops);
    for (auto [index, each] : llvm::enumerate(ops)) {
      auto [start, op] = each;
      if (index + 1 >= ir.ops.size() || ir.ops[index + 1].head.begin() != start)
        return formatText("line {0}: {1} is not the next op",
                          sources.FindLineNumber(llvm::SMLoc::getFromPointer(start)),
                          op->getName());
      ids[op] = index + 1;
      for (auto [result, id] : llvm::zip(op->getResults(), ir.ops[index + 1].results))
        values[result] = id;
    }
    if (ops.size() + 1 != ir.ops.size())
      return formatText("line {0} has no op", ir.ops[ops.size() + 1].line);
    for (auto [start, op] : ops)
      if (const char *what = blocksDiffer(op, ir.ops[ids[op]]))
        return formatText("line {0}: the {1} of {2}", ir.ops[ids[op]].line, what, op->getName());
    for (auto [start, op] : ops)
      if (const char *what = opDiffers(op, ir.ops[ids[op]]))
        return formatText("line {0}: the {1} of {2}", ir.ops[ids[op]].line, what, op->getName());
    return same;
  }

  bool parses = false;
  mlir::Block top;

private:
  const char *blocksDiffer(mlir::Operation *op, const Structure::Op &own) {
    std::vector<mlir::Block *> theirs;
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        if (llvm::any_of(block, [&](mlir::Operation &inner) { return written.getOpDef(&inner); }))
          theirs.push_back(&block);
    Structure::Ids ours;
    llvm::copy_if(own.blocks, std::back_inserter(ours),
                  [&](Id block) { return !ir.blocks[block].ops.empty(); });
    if (theirs.size() != ours.size())
      return "blocks";
    for (mlir::Block *block : theirs) {
      // A switch prints its first region last.
      auto first =
          llvm::find_if(*block, [&](mlir::Operation &inner) { return ids.contains(&inner); });
      auto same =
          llvm::find_if(ours, [&](Id id) { return ir.blocks[id].ops.front() == ids[&*first]; });
      if (same == ours.end() ||
          ir.blocks[*same].predecessors.size() != llvm::range_size(block->getPredecessors()))
        return "branches";
      for (mlir::BlockArgument argument : block->getArguments()) {
        const auto *definition = written.getBlockDef(block);
        llvm::SMRange name = definition->arguments[argument.getArgNumber()].loc;
        auto id = llvm::find_if(ir.blocks[*same].arguments, [&](Id each) {
          return ir.values[each].name.begin() == name.Start.getPointer();
        });
        if (id != ir.blocks[*same].arguments.end())
          values[argument] = *id;
      }
      if (ir.blocks[*same].arguments.size() != block->getNumArguments())
        return "arguments";
    }
    return nullptr;
  }

  bool isUnnamed(mlir::Operation *op) const { return written.getOpDef(op)->resultGroups.empty(); }

  bool typeDiffers(mlir::Value value) {
    if (!values.contains(value))
      return false;
    std::string type = ir.values[values.lookup(value)].type.str();
    // A type may use aliases, which only the whole text defines.
    if (type.empty() || type.find_first_of("#!") != std::string::npos)
      return false;
    return mlir::parseType(type, &context) != value.getType();
  }

  const char *opDiffers(mlir::Operation *op, const Structure::Op &own) {
    if (own.name != op->getName().getStringRef())
      return "name";
    if (own.parent != ids.lookup(op->getParentOp()))
      return "parent";
    // Results that nothing uses need not be named, and are then not in the text.
    if (own.results.size() != op->getNumResults() && !(own.results.empty() && isUnnamed(op)))
      return "results";
    Structure::Ids operands;
    for (mlir::Value operand : op->getOperands())
      operands.push_back(values.lookup_or(operand, Structure::none));
    if (!std::ranges::is_permutation(operands, own.operands))
      return "operands";
    auto differs = [&](mlir::Value value) { return typeDiffers(value); };
    if (llvm::any_of(op->getResults(), differs) || llvm::any_of(op->getOperands(), differs))
      return "types";
    bool isGeneric = own.head.starts_with("\"");
    if (isGeneric && llvm::any_of(own.results, [&](Id id) { return ir.values[id].type.empty(); }) &&
        llvm::none_of(op->getResultTypes(), llvm::IsaPred<mlir::FunctionType>))
      return "stated types";
    for (mlir::NamedAttribute attribute : op->getDiscardableAttrs())
      if (isGeneric && !own.hasAttribute(attribute.getName()))
        return "attributes";
    return nullptr;
  }

  mlir::MLIRContext &context;
  llvm::SourceMgr sources;
  mlir::AsmParserState written;
  Structure ir;
  llvm::DenseMap<mlir::Operation *, Id> ids;
  llvm::DenseMap<mlir::Value, Id> values;
};

/// Each chunk as it is written, as it is printed, and in the generic form with locations. Returns
/// how many chunks parse.
size_t compareFiles(const std::vector<std::string> &files) {
  mlir::DialectRegistry registry;
  registerUpstream(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  mlir::ScopedDiagnosticHandler quiet(&context, [](mlir::Diagnostic &) {});
  size_t parsed = 0;
  for (const std::string &file : files) {
    std::string text = readFile(file);
    size_t number = 0;
    for (llvm::StringRef chunk : llvm::split(text, "\n// -----")) {
      INFO(file << ", chunk " << ++number);
      Comparison asWritten(context, number > 1 ? chunk.split('\n').second : chunk);
      if (!asWritten.parses)
        continue;
      ++parsed;
      CHECK(asWritten.difference() == same);
      for (bool generic : {false, true}) {
        INFO((generic ? "generic" : "printed"));
        std::string printed;
        for (mlir::Operation &op : asWritten.top)
          if (printed.empty() || !generic)
            printed += printIr(&op, mlir::OpPrintingFlags()
                                        .printGenericOpForm(generic)
                                        .enableDebugInfo(generic)
                                        .useLocalScope()) +
                       "\n";
        if (Comparison again(context, printed); again.parses)
          CHECK(again.difference() == same);
      }
    }
  }
  return parsed;
}

} // namespace

TEST_CASE("structure: text gives MLIR's own, for the samples and the tests of passes") {
  CHECK(compareFiles(filesBelow(sourcePath("samples"))) > 10);
  CHECK(compareFiles(filesBelow(sourcePath("test/passes"))) > 50);
}

TEST_CASE("structure: text gives MLIR's own, for the public corpus") {
  std::optional<std::string> corpus = publicCorpus();
  SKIP_UNLESS(corpus, "TILESCOPE_PUBLIC_CORPUS is not set");
  size_t parsed = compareFiles(filesBelow(*corpus));
  llvm::outs() << parsed << " chunks parse\n";
  CHECK(parsed > 90);
}
