#pragma once

#include "core/session/Run.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/FileSystem/UniqueID.h"

namespace tilescope {

/// The files that one run is made from, as they were when it read them: its input, its transform
/// scripts, its plugins and the user's opt tool.
class InputWatch {
public:
  /// Make it just before the run is opened.
  explicit InputWatch(const OpenOptions &options);

  /// The path of a file that has changed, and has stayed as it is since the last call. Each change
  /// is given once.
  std::optional<std::string> takeChange(const Run &run);

  /// Whether trust in what `run` has read can stand for the files as they are now.
  bool trustCarriesOver(const Run &run);

private:
  /// Absent for anything but a regular file.
  using Stamp =
      std::optional<std::tuple<llvm::sys::TimePoint<>, uint64_t, llvm::sys::fs::UniqueID>>;
  struct File {
    std::string path;
    Stamp asRead, announced, lastSeen;
    /// False for a plugin or a tool, which the user has named and not the input.
    bool speaksForInput = true;
    /// In a trusted run, its text as it was read, where that is known.
    std::optional<std::string> trusted;
  };

  static Stamp stampOf(const std::string &path);
  File &add(const std::string &path, bool speaksForInput);
  void findScripts(const Run &run);

  llvm::sys::TimePoint<> opened = std::chrono::system_clock::now();
  bool isTrusted, knowsScripts = false;
  std::vector<File> files;
};

} // namespace tilescope
