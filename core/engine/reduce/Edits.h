// The ways to shrink a specimen. Each function lists the edits of one kind, the boldest first.
#pragma once

#include "core/engine/reduce/Specimen.h"

namespace tilescope {

/// Keeps only an op from one of the user's `lines`, alone or with its neighbours.
Edits sliceEdits(Specimen &specimen, llvm::ArrayRef<uint32_t> lines);
/// The ops that stand `depth` regions below the module's own, and are no terminators.
std::vector<mlir::Operation *> opsAtDepth(mlir::ModuleOp module, unsigned depth);
/// Cuts out those ops, `count` neighbours at a time.
Edits cutEdits(Specimen &specimen, unsigned depth, size_t count);
/// Puts one of its operands, a constant, or an earlier op just like it, in an op's place.
Edits bypassEdits(Specimen &specimen);
/// Puts the body of a loop or of a branch in its place.
Edits controlEdits(Specimen &specimen);
/// Runs a stock pass that tidies.
Edits tidyEdits(Specimen &specimen);

/// Drops results, arguments, and the values that loops and structured ops take in vain.
Edits valueEdits(Specimen &specimen);
Edits attributeEdits(Specimen &specimen);
/// Makes constants, trip counts and sizes in attributes smaller.
Edits numberEdits(Specimen &specimen);

/// Shrinks all dimensions at once, then all of one extent, then each set of tied ones.
Edits extentEdits(Specimen &specimen);
/// Drops dimensions of extent 1.
Edits rankEdits(Specimen &specimen);
/// The numbers below `size` that are worth a try, ascending: the smallest, and those that keep its
/// remainder against one of `tiles`.
std::vector<int64_t> smallerSizes(int64_t size, llvm::ArrayRef<int64_t> tiles);
/// The numbers in the specimen's options, scripts and vectors.
std::vector<int64_t> tilesOf(const Specimen &specimen);

Edits passEdits(Specimen &specimen, bool keepLast);
Edits optionEdits(Specimen &specimen);

/// Makes the data small, whole and short.
Edits dataEdits(Specimen &specimen);

} // namespace tilescope
