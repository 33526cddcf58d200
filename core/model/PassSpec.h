#pragma once

#include "core/base/Fields.h"

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace tilescope {

/// One pass of a pipeline, which is one step of a trace: `gpu.module(cse{...})`.
struct PassSpec {
  /// The ops that the pass is nested under, outermost first, without the root module.
  std::vector<std::string> anchors;
  std::string name;
  /// What stands between the braces.
  std::string options;

  /// The pass as `--pass-pipeline` spells it, without the root module.
  std::string text() const;
  /// Whether it loads transform scripts from disk, for later passes to use.
  bool loadsScripts() const { return name == "transform-preload-library"; }
  bool operator==(const PassSpec &) const = default;
  TILESCOPE_FIELDS(anchors, name, options)
};

/// The passes with commas between, and neighbours under one anchor sharing it.
std::string passListText(llvm::ArrayRef<PassSpec> passes);

/// `builtin.module(...)` around the passes.
std::string pipelineText(llvm::ArrayRef<PassSpec> passes);

} // namespace tilescope
