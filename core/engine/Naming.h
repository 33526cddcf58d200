// Names for the values of any step, after those of the user's file:
//
//     %sum      the value itself, or the one that has taken its place
//     %sum_2    a value that was made from it; of `%7` that is `%_7_2`
//     %c0       the printer's name, for a constant and where the file has no name
#pragma once

#include "core/engine/Origins.h"

#include "llvm/ADT/StringMap.h"

namespace tilescope {

class Naming {
public:
  Naming(const PrintedModule &printed, const SourceNames &source);

  /// Empty for a value that the printed text does not show.
  llvm::StringRef of(mlir::Value value) const;
  /// The printed text with these names. Every line keeps its number.
  std::string renamedText() const;

  const Origins origins;

private:
  /// A printed name stands for a value from some line on. Sibling regions reuse names.
  struct Meaning {
    uint32_t fromLine;
    mlir::Value value;
  };

  void nameRegions(mlir::Operation *op);
  void nameRegion(mlir::Region &region, uint32_t fromLine);
  NameGroups chooseForArgument(mlir::BlockArgument argument);
  void nameResults(mlir::Operation *op, uint32_t fromLine);
  NameGroups choose(mlir::ValueRange values, Origin origin, bool isConstant);
  std::string numbered(llvm::StringRef stem);
  bool isFree(llvm::StringRef name) const;
  void bind(mlir::ValueRange values, const NameGroups &groups, uint32_t fromLine);
  void renameLine(llvm::StringRef line, uint32_t number, std::string &out) const;

  const PrintedModule &printed;
  const SourceNames &source;
  llvm::DenseMap<mlir::Value, std::string> names;
  llvm::StringMap<llvm::SmallVector<Meaning, 1>> meanings;
  /// By line: what stands before the ` = `.
  llvm::DenseMap<uint32_t, std::string> resultLists;

  /// What MLIR's parser would have in scope, in the order in which it came.
  llvm::StringSet<> visible;
  std::vector<std::string> visibleInOrder;
  /// By stem, within the present function.
  llvm::StringMap<unsigned> lastNumbers;
};

} // namespace tilescope
