#include "viz/Picture.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilescope::viz {

int64_t View::operator[](llvm::StringRef control) const {
  auto found = settings.find(std::string_view(control));
  return found == settings.end() ? 0 : found->second;
}

void Picture::click(const Hit &hit, View &view) {
  view.pinned = view.pinned == hit ? std::nullopt : std::optional(hit);
}

View Picture::initialView() const {
  View view;
  for (const Control &control : controls())
    view.settings[control.name] = control.initial;
  return view;
}

static llvm::Expected<int64_t> parseValue(const Control &control, llvm::StringRef text) {
  std::vector<std::string> words = control.choices;
  if (control.kind == Control::Toggle)
    words = {"false", "true"};
  if (!words.empty()) {
    // A choice such as "512 bits" also goes by its first word.
    for (bool whole : {true, false})
      for (auto [index, word] : llvm::enumerate(words))
        if (text.equals_insensitive(whole ? word : llvm::StringRef(word).split(' ').first))
          return index;
    return makeError("{0} is one of {1}, not '{2}'", control.name, llvm::join(words, ", "), text);
  }
  int64_t value = 0;
  if (text.getAsInteger(10, value) || value < control.least || value > control.most)
    return makeError("{0} is from {1} to {2}, not '{3}'", control.name, control.least, control.most,
                     text);
  return value;
}

llvm::Expected<Control> controlNamed(const Picture &picture, llvm::StringRef name) {
  std::vector<std::string> names;
  for (const Control &control : picture.controls()) {
    if (control.name == name)
      return control;
    names.push_back(control.name);
  }
  return makeError("the picture has no control '{0}'; it has {1}", name,
                   names.empty() ? "none" : llvm::join(names, ", "));
}

llvm::Error applySetting(const Picture &picture, llvm::StringRef setting, View &view) {
  auto [name, text] = setting.split('=');
  llvm::Expected<Control> control = controlNamed(picture, name);
  return control ? parseValue(*control, text).moveInto(view.settings[control->name])
                 : control.takeError();
}

double magnificationIn(Size space) {
  constexpr Size usual{960, 640}, least{640, 420};
  double byArea = std::sqrt(space.width * space.height / (usual.width * usual.height));
  return std::max(1.0, std::min({byArea, space.width / least.width, space.height / least.height}));
}

Scene drawWhole(Picture &picture, const View &view, Size room) {
  Scene scene(room);
  picture.draw(scene, view);
  return scene;
}

llvm::Expected<std::unique_ptr<Picture>> makePicture(const Figure &figure) {
  for (const PictureFactory &factory : Registered<PictureFactory>::all())
    if (factory.kind == figure.kind)
      return factory.make(figure.data);
  return makeError("nothing draws a figure of kind '{0}'", figure.kind);
}

} // namespace tilescope::viz
