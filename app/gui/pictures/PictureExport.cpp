#include "app/gui/pictures/PictureExport.h"

#include "app/gui/pictures/ScenePainter.h"
#include "app/gui/widgets/FileDialog.h"
#include "core/base/Process.h"
#include "core/base/WriteWhole.h"
#include "viz/export/Export.h"

#include "llvm/Support/Program.h"

#include <fcntl.h>

namespace tilescope::gui {

void PictureExport::save(App &app, const std::string &proposedName) const {
  auto write = [&app, *this, colors = sceneTheme()](const std::string &path) -> llvm::Error {
    llvm::Expected<std::string> bytes = exportAs(path, scene, colors, scale);
    if (llvm::Error error = bytes ? writeWhole(path, *bytes) : bytes.takeError())
      return error;
    app.notify("Saved " + path);
    return llvm::Error::success();
  };
  chooseFile(app, {.title = "Export the picture", .saveAs = proposedName, .chosen = write});
}

/// GLFW's clipboard holds only text. xclip leaves a process behind that serves the image until
/// something else is copied.
llvm::Error PictureExport::copy() const {
  llvm::ErrorOr<std::string> xclip = llvm::sys::findProgramByName("xclip");
  if (!xclip)
    return makeError("copying a picture needs xclip, which is not on the PATH");
  llvm::Expected<std::string> png = toPng(scene, sceneTheme(), scale);
  if (!png)
    return png.takeError();
  Descriptor input = openMemoryFile(*png), nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  llvm::Expected<Process> process =
      Process::start({{*xclip, "-selection", "clipboard", "-target", "image/png"},
                      {{STDIN_FILENO, input}, {STDOUT_FILENO, nowhere}, {STDERR_FILENO, nowhere}}});
  if (!process)
    return process.takeError();
  if (process->wait() != 0)
    return makeError("xclip could not reach the clipboard; it needs X11 or XWayland");
  return llvm::Error::success();
}

} // namespace tilescope::gui
