#include "app/cli/PictureFlags.h"

#include "app/cli/OutputFile.h"
#include "viz/export/Export.h"

namespace tilescope {

void PictureFlags::declare(Flags &flags, const std::string &formats) {
  flags.option("-o,--output", output,
               "Write the picture to a " + formats + " file; - is SVG on stdout");
  flags.option("--set", settings, "Set one of the picture's controls: NAME=VALUE");
  flags.choice("--theme", theme, {"light", "dark"}, "The picture's colours");
  flags.option("--size", size, "The space that the picture fits itself to; by default " + size);
  flags.flag("--slide", slide, "Fit a 16:9 slide instead, with text of 18 points");
}

llvm::Expected<viz::View> PictureFlags::viewOf(const viz::Picture &picture) const {
  viz::View view = picture.initialView();
  for (const std::string &setting : settings)
    if (llvm::Error error = applySetting(picture, setting, view))
      return error;
  return view;
}

llvm::Error PictureFlags::write(viz::Picture &picture, const viz::View &view,
                                const InputFiles &inputs) const {
  Indices room = parseIndices(size).value_or(Indices());
  if (room.size() != 2 || *llvm::min_element(room) < 320 || *llvm::max_element(room) > 8000)
    return makeError("--size is WIDTHxHEIGHT, each from 320 to 8000, not '{0}'", size);
  viz::Size space{double(room[0]), double(room[1])};
  double scale = slide ? viz::slideScale : magnificationIn(space);
  viz::Scene scene = drawWhole(
      picture, view, slide ? viz::slideRoom : viz::Size{space.width / scale, space.height / scale});
  llvm::Expected<std::string> bytes =
      exportAs(output, scene, theme == "dark" ? viz::Theme::Dark : viz::Theme::Light, scale);
  return bytes ? writeOutput(output, *bytes, inputs) : bytes.takeError();
}

} // namespace tilescope
