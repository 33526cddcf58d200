#include "core/engine/SourceEdit.h"

#include "core/engine/Naming.h"
#include "core/engine/PrintedModule.h"
#include "core/text/Lexer.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

using Written = SourceNames::Written;

/// A module's ops as the user would write them, and what they are in the file.
class Spelling {
public:
  Spelling(mlir::ModuleOp module, const SourceNames &source)
      : printed(module, source), lines(printed.namedText(OtherAliases::SpellOut).text) {
    module->walk([&](mlir::Operation *op) {
      if (const Written *written = writtenAs(op))
        heirs[written] = op;
    });
  }

  /// Null for an op that the file lacks.
  const Written *writtenAs(mlir::Operation *op) const {
    Origin origin = printed.naming().origins.of(op);
    return origin.isHeir ? origin.written : nullptr;
  }
  /// Of an op with regions, it is the line that opens the first.
  llvm::StringRef textOf(mlir::Operation *op) const {
    return lines.line(printed.lineOf(op)).trim();
  }

  PrintedModule printed;
  Snapshot lines;
  llvm::DenseMap<const Written *, mlir::Operation *> heirs;
};

class Editor {
public:
  Editor(llvm::StringRef text, const Spelling &before, const Spelling &after)
      : text(text), before(before), after(after) {}

  std::string run() {
    before.printed.module()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      const Written *written = before.writtenAs(op);
      if (!written)
        return mlir::WalkResult::advance();
      mlir::Operation *heir = after.heirs.lookup(written);
      if (!heir)
        remove(*written);
      else if (before.textOf(op) != after.textOf(heir))
        replace(*written, after.textOf(heir));
      return heir ? mlir::WalkResult::advance() : mlir::WalkResult::skip();
    });
    after.printed.module()->walk([&](mlir::Block *block) { insertNewOps(*block); });
    return applied();
  }

private:
  struct Edit {
    size_t begin, end;
    std::string replacement;
  };

  size_t lineStart(size_t at) const { return text.rfind('\n', at) + 1; }
  size_t nextLine(size_t at) const { return std::min(text.find('\n', at), text.size() - 1) + 1; }

  void remove(const Written &op) {
    bool alone = text.slice(lineStart(op.begin), op.begin).trim().empty() &&
                 text.slice(op.end, nextLine(op.end)).trim().empty();
    edits.push_back(alone ? Edit{lineStart(op.begin), nextLine(op.end)} : Edit{op.begin, op.end});
  }

  /// Where the text that `Spelling::textOf` stands for ends.
  size_t endOfOwnText(const Written &op) const {
    if (!op.showsRegion)
      return op.begin + text.slice(op.begin, op.end).rsplit(" loc(").first.size();
    for (size_t at = op.begin; at < op.end; at = nextLine(at))
      if (llvm::StringRef code = text.slice(at, nextLine(at)).split("//").first.rtrim();
          code.ends_with("{"))
        return at + code.size();
    return op.end;
  }

  llvm::StringRef indentOf(const Written &op) const {
    return text.substr(lineStart(op.begin)).take_while(llvm::isSpace);
  }

  /// The op becomes one line, so the comments within it go above it.
  void replace(const Written &op, llvm::StringRef now) {
    Edit edit{op.begin, endOfOwnText(op)};
    for (llvm::StringRef line : llvm::split(text.slice(edit.begin, edit.end), '\n'))
      for (const Token &token : lexLine(line))
        if (token.kind == TokenKind::Comment)
          edit.replacement += (token.text.rtrim() + "\n" + indentOf(op)).str();
    edit.replacement += now;
    edits.push_back(std::move(edit));
  }

  /// Each goes below the nearest op above it that the file has, or else above the first.
  void insertNewOps(mlir::Block &block) {
    auto first = llvm::find_if(block, [&](mlir::Operation &op) { return after.writtenAs(&op); });
    if (first == block.end())
      return;
    const Written *neighbour = after.writtenAs(&*first);
    size_t at = lineStart(neighbour->begin);
    for (mlir::Operation &op : block)
      if (const Written *written = after.writtenAs(&op)) {
        neighbour = written;
        at = nextLine(written->end);
      } else if (after.printed.shows(&op)) {
        edits.push_back({at, at, (indentOf(*neighbour) + after.textOf(&op) + "\n").str()});
      }
  }

  std::string applied() {
    std::ranges::stable_sort(edits, {},
                             [](const Edit &edit) { return std::pair(edit.begin, edit.end); });
    std::string result;
    size_t copied = 0;
    for (const Edit &edit : edits) {
      result.append(text.slice(copied, edit.begin)).append(edit.replacement);
      copied = std::max(copied, edit.end);
    }
    return result.append(text.substr(copied));
  }

  llvm::StringRef text;
  const Spelling &before, &after;
  std::vector<Edit> edits;
};

} // namespace

llvm::Expected<std::string> editSourceInto(Replay &replay, mlir::ModuleOp changed) {
  const Source &source = replay.program().source;
  const SourceNames &names = replay.sourceNames();
  if (names.isEmpty())
    return makeError("{0} is not MLIR text, so there is nothing to edit", source.name);
  Spelling before(llvm::cantFail(replay.viewAt(0)), names), after(changed, names);
  std::string edited = Editor(source.bytes, before, after).run();

  // A context of its own keeps the file's resources from being defined twice.
  mlir::MLIRContext context(replay.context().getDialectRegistry(),
                            mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects(replay.context().allowsUnregisteredDialects());
  std::optional<LoadedModule> reread =
      llvm::expectedToOptional(loadModule(context, {source.name, edited}));
  if (!reread || printIr(*reread->module) != after.printed.text())
    return makeError("this change cannot be made op by op in the text of {0}. Apply it in a run, "
                     "and take that step with `show --names`",
                     source.name);
  return edited;
}

} // namespace tilescope
