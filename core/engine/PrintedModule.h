#pragma once

#include "core/model/Program.h"
#include "core/text/Aliases.h"

#include "llvm/Support/Error.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"

namespace tilescope {

class Naming;
class SourceNames;

/// The text of `op` as `mlir-opt` writes it. IR that does not verify comes out in generic form.
std::string printIr(mlir::Operation *op, const mlir::OpPrintingFlags &flags = {});

/// Links a module's ops and values to the lines and names that the user sees in its snapshot.
/// The module must not change while this lives.
class PrintedModule {
public:
  /// With the printer's names alone.
  explicit PrintedModule(mlir::ModuleOp module, const mlir::OpPrintingFlags &flags = {});
  /// With those of the user's file too. `module` is any IR that was made from that input.
  PrintedModule(mlir::ModuleOp module, const SourceNames &source,
                const mlir::OpPrintingFlags &flags = {});
  ~PrintedModule();

  mlir::ModuleOp module() const { return root; }
  /// As `mlir-opt` prints it.
  const std::string &text() const { return printed; }
  /// The same lines with the user's names.
  AliasedText namedText(OtherAliases others = OtherAliases::Keep) const;
  /// Those below the aliases that they need. It parses to the same IR as `text`.
  std::string standaloneText() const;
  const Naming &naming() const;

  /// Whether `op` has a line of its own, and whether `argument` has a name of its own.
  bool shows(mlir::Operation *op) const { return positions.contains(op); }
  bool shows(mlir::BlockArgument argument) const;
  /// The line on which `op` starts. An op that its parent's syntax hides has the parent's line.
  uint32_t lineOf(mlir::Operation *op) const;
  /// The line of the op that defines `value` or owns its block.
  uint32_t lineOf(mlir::Value value) const;
  /// The op that starts on `line`, else the last one that starts before it. Null before the first.
  mlir::Operation *opAt(uint32_t line) const;
  /// What to call `value` in a picture or a message: `%sum`, `%sum_2`.
  std::string nameOf(mlir::Value value) const;
  /// `%3`, `%arg0`, `%5#1`: how `text` spells it, and how requests and selections name it.
  std::string printedNameOf(mlir::Value value) const;
  /// The user's alias for an attribute or a type that is spelled out, or empty.
  std::string aliasOf(llvm::StringRef spelling) const;

  /// The value that `name` means on `line`. For line 0, the values of that name in any function.
  /// The printer's names go before the user's.
  llvm::SmallVector<mlir::Value> valuesNamed(llvm::StringRef name, uint32_t line = 0) const;
  /// The same by the user's names alone.
  llvm::SmallVector<mlir::Value> valuesNamedInSource(llvm::StringRef name, uint32_t line = 0) const;

private:
  llvm::SmallVector<mlir::Value> valuesWhere(llvm::function_ref<bool(mlir::Value)> matches,
                                             uint32_t line) const;

  mlir::ModuleOp root;
  const SourceNames &source;
  mutable std::unique_ptr<Naming> chosenNames;
  mlir::AsmState::LocationMap positions;
  mutable mlir::AsmState state;
  std::string printed;
  /// Ascending.
  std::vector<std::pair<uint32_t, mlir::Operation *>> opsByLine;
};

} // namespace tilescope
