#pragma once

#include "core/model/Diagnostic.h"
#include "core/model/Snapshot.h"
#include "core/model/SourceLinks.h"
#include "core/text/structure/Structure.h"

namespace tilescope {

/// A step that is read from its text.
class TextStep {
public:
  /// `name` is the file that the text is, or `step 3`.
  TextStep(std::string text, std::string name);

  /// The place that the op's location names, or else its own line.
  SourcePosition positionOf(Structure::Id op) const;
  /// The ops that stem from `line` of a file, or else those that start on that line of this one.
  std::vector<Structure::Id> opsFrom(uint32_t line) const;
  /// `part` with its aliases spelled out.
  std::string spelledOut(llvm::StringRef part, int depth = 0) const;

  const Snapshot text;
  const std::string name;
  const Structure ir;

private:
  SourceLinks links;
  mutable llvm::StringMap<std::string> meanings;
};

/// Whether a step's text is LLVM's own IR.
bool isLlvmIr(llvm::StringRef text);

/// What follows the text of a stitched step on its way to a worker that needs to know.
constexpr llvm::StringLiteral stitchedMark = "\n// Put together from dumps of single functions.\n";

} // namespace tilescope
