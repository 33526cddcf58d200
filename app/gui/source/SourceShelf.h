#pragma once

#include "core/model/SourceLinks.h"
#include "core/session/Run.h"
#include "core/text/Lexer.h"

#include <deque>

namespace tilescope::gui {

/// The files that the Source pane can show for one run: its input, its scripts, and those that
/// locations lead to. Each is read when it is first asked for.
class SourceShelf {
public:
  struct File {
    /// As locations name it, and where it is on disk, if it is.
    std::string name, path;
    /// Null where it cannot be read.
    std::shared_ptr<const Snapshot> text;
    Language language = Language::Mlir;

    std::string title() const;
  };

  explicit SourceShelf(const Run &run);

  const File &input() const { return files.front(); }
  /// It stays where it is for as long as the shelf does.
  const File &named(const Run &run, llvm::StringRef name);
  const File &at(const Run &run, const SourceLinks &links, uint32_t index) {
    return index == SourceLinks::input ? input() : named(run, links.files[index]);
  }
  /// The names of the scripts that the pipeline loads.
  llvm::ArrayRef<std::string> scripts(const Run &run);

private:
  std::optional<std::vector<std::string>> scriptNames;
  std::deque<File> files;
};

} // namespace tilescope::gui
