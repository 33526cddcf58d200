// The pieces of a report's page.
#pragma once

#include "core/model/Snapshot.h"
#include "core/model/Verdict.h"
#include "viz/Picture.h"

namespace tilescope::viz {

extern const char *const reportStyle, *const reportScript;

/// Highlighted lines: all of `after` or, given `before`, what changed. It stops at `rowLimit` rows,
/// and returns whether that left any out.
bool writeCode(llvm::raw_ostream &out, const Snapshot *before, const Snapshot &after,
               size_t rowLimit);

/// A line that a link can lead to by `name`, which is ours.
void writeCitedRow(llvm::raw_ostream &out, const std::string &name, uint32_t number,
                   llvm::StringRef line);

/// A `<template>` with the picture as SVG, and with what hovering shows, for `reportScript`.
void writePicture(llvm::raw_ostream &out, size_t id, Picture &picture);

/// The arguments, with the numbers of the small ones, and `.npy` downloads up to a limit.
void writeArguments(llvm::raw_ostream &out, const DataSet &data);

} // namespace tilescope::viz
