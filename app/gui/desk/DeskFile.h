// What is remembered of one input between windows, in `tilescope/desks` in the user's configuration
// folder.
#pragma once

#include "core/session/OpenOptions.h"

#include "llvm/Support/JSON.h"

namespace tilescope::gui {

/// How a run was opened, as far as it is remembered.
struct RunRecipe {
  std::optional<std::string> pipeline;
  std::optional<uint32_t> runLine, chunk;
  Target target;
  std::string entry;
  /// The path of the file that results are held to, or empty.
  std::string against;
  bool allowUnregistered = false;
  std::vector<std::string> dialectPlugins, passPlugins;
  std::string optTool;
  bool trustFile = false;
  std::optional<uint32_t> mlir;

  static RunRecipe of(const OpenOptions &options);
  /// `given` with all of this in place of its own.
  llvm::Expected<OpenOptions> applyTo(OpenOptions given) const;
  /// What it loads, starts or writes that `given` does not, as in "The plugin /a/b.so". A
  /// pipeline is not among that: in the window, its passes act outside the IR only with trust.
  std::vector<std::string> codeBeyond(const RunRecipe &given) const;

  bool operator==(const RunRecipe &) const = default;
  TILESCOPE_FIELDS(pipeline, runLine, chunk, target, entry, against, allowUnregistered,
                   dialectPlugins, passPlugins, optTool, trustFile, mlir)
};

struct RememberedRun {
  RunRecipe recipe;
  /// By the key of each `Kept`.
  llvm::json::Object parts;
  bool current = false;
};

struct DeskFile {
  std::vector<RememberedRun> runs;
  /// The parts that the runs share.
  llvm::json::Object parts;
  /// Where the input is a trace: a digest of what that keeps, which `parts` have taken in.
  std::string traceDigest;
};

/// Where the desk of `input` is kept. Empty for stdin and pipes, and without such a folder.
std::string deskPathOf(const std::string &input);
/// What is missing or damaged is left empty.
DeskFile readDesk(const std::string &path);
std::string textOf(const DeskFile &desk, const std::string &input);
llvm::Error writeDesk(const std::string &path, llvm::StringRef text);

} // namespace tilescope::gui
