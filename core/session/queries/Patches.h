// Changes that were tried in a run, as changes to the user's file. Only `write` touches the file.
#pragma once

#include "core/protocol/requests/PatchRequest.h"
#include "core/session/Run.h"

namespace tilescope {

struct FilePatch {
  std::string path;
  /// The whole file.
  std::shared_ptr<const Snapshot> before, after;
  /// What it does, in a sentence or two.
  std::string summary;
  /// How to open the file once it has the change.
  OpenOptions reopen;

  std::string unified() const;
  /// It refuses where the file is no longer `before`.
  llvm::Error write() const;
};

/// Makes `text` of `loaded`, which is the run's input or a script that it reads. It has no summary.
llvm::Expected<FilePatch> textPatch(const Run &run, const Source &loaded, std::string text);

/// The repairs with which the run's pipeline starts, if the user has put them there.
std::vector<std::string> leadingRepairs(const Run &run);
llvm::Expected<FilePatch> repairPatch(const Run &run, const PatchRequest::Answer &repaired);

/// Whether the user chose the run's pipeline, and the input is a file that could hold it.
bool hasOwnPipeline(const Run &run);
llvm::Expected<FilePatch> pipelinePatch(const Run &run);

} // namespace tilescope
