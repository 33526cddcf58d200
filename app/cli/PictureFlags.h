#pragma once

#include "app/cli/Flags.h"
#include "core/session/InputFiles.h"
#include "viz/Picture.h"

namespace tilescope {

/// The flags of a command that writes a picture.
class PictureFlags {
public:
  void declare(Flags &flags, const std::string &formats);

  /// The picture's controls as `--set` has them.
  llvm::Expected<viz::View> viewOf(const viz::Picture &picture) const;
  /// Writes the picture to `output`, whole or not at all.
  llvm::Error write(viz::Picture &picture, const viz::View &view, const InputFiles &inputs) const;

  std::string output;

private:
  std::vector<std::string> settings;
  std::string theme = "light", size = "960x640";
  bool slide = false;
};

} // namespace tilescope
