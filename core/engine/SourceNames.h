#pragma once

#include "core/model/Program.h"
#include "core/model/SourceLinks.h"

#include "llvm/ADT/StringSet.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir {
class AsmParserState;
}

namespace tilescope {

/// The name of a block argument, or of some results in a row: `%sum`, or `%r:2`.
struct NameGroup {
  std::string name;
  unsigned count = 1;
};
using NameGroups = llvm::SmallVector<NameGroup, 1>;

/// What MLIR's parser drops from the user's file: names, aliases, and where each op is written.
/// Nothing of it enters the IR. Ops are tied to it by the locations that they have anyway.
class SourceNames {
public:
  /// An op or a block argument of the file.
  struct Written {
    /// Absent for a block argument.
    std::optional<mlir::OperationName> op;
    llvm::SmallVector<mlir::Type, 1> types;
    NameGroups names;
    /// Its bytes in the file, and the lines of those. An op with regions has its first line only.
    size_t begin = 0, end = 0;
    uint32_t line = 0, lastLine = 0;
    bool showsRegion = false;
    /// The aliases on those lines that mean the same as some other alias, in their order.
    std::vector<Alias> twinAliases;
    /// Of an op that indexes a buffer with variables of loops: for each operand, the name of the
    /// variable that it is, or nothing.
    std::vector<std::string> variables;
  };

  /// Those of an input that has no text.
  SourceNames() = default;
  /// `input` was loaded from `source`, which is parsed once more.
  SourceNames(const Source &source, mlir::ModuleOp input);

  /// What has exactly this location, in the file's order. Several share one only where the file
  /// spells out its locations.
  llvm::ArrayRef<Written> at(mlir::Location location) const;
  /// The parts of `location` at which something is written, the nearest first.
  llvm::SmallVector<mlir::Location, 1> placesIn(mlir::Location location) const;
  bool isEmpty() const { return written.empty(); }
  bool usesName(llvm::StringRef name) const { return valueNames.contains(name); }

  std::string file;
  std::vector<Alias> aliases;
  /// Whether some value is called `%7` or the like.
  bool usesNumbers = false;
  /// Whether two aliases mean the same.
  bool hasTwinAliases = false;

private:
  void read(llvm::StringRef text, mlir::Operation *parsed, mlir::Operation *loaded,
            const mlir::AsmParserState &state);
  void add(mlir::Location location, Written entry);

  llvm::DenseMap<mlir::Location, llvm::SmallVector<Written, 1>> written;
  llvm::StringSet<> valueNames;
};

} // namespace tilescope
