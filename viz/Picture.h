#pragma once

#include "core/base/Registered.h"
#include "core/model/Figure.h"
#include "core/model/Layout.h"
#include "viz/Scene.h"

#include <functional>
#include <map>
#include <memory>

namespace tilescope::viz {

/// A setting of a picture: a widget in the window, and `--set NAME=VALUE` on the command line.
struct Control {
  enum Kind : uint8_t { Choice, Toggle, Number, Slider, Play };
  std::string name, label;
  Kind kind = Choice;
  int64_t initial = 0, least = 0, most = 1;
  /// The words of a choice, whose value is an index into them.
  std::vector<std::string> choices;

  static Control choice(std::string name, std::string label, std::vector<std::string> choices,
                        int64_t initial = 0) {
    int64_t last = int64_t(choices.size()) - 1;
    return {std::move(name), std::move(label), Choice, initial, 0, last, std::move(choices)};
  }
};

/// The part of a grid that is in sight.
struct GridWindow {
  double zoom = 1;
  /// The first row and column, with fractions.
  double row = 0, column = 0;
};

/// All that the user has done to a picture.
struct View {
  /// The value of each control, by name.
  std::map<std::string, int64_t, std::less<>> settings;
  std::optional<Hit> hovered, pinned;
  /// By the grid's part.
  std::map<int, GridWindow> windows;

  int64_t operator[](llvm::StringRef control) const;
  /// What to light up: what is hovered, else what was clicked.
  const std::optional<Hit> &focus() const { return hovered ? hovered : pinned; }
};

/// What a hit means.
struct Hint {
  /// The tooltip. It may have several lines.
  std::string text;
  /// What a click selects, where not 0 or empty: a line of the printed IR, a value, an element.
  uint32_t printedLine = 0;
  std::string value;
  Indices element;
  /// The cells that show the same thing in other grids, which zoom along and keep them in sight.
  std::vector<Hit> counterparts;
};

/// Something to look at and point at. It keeps no state of the user's: it is drawn anew from a
/// `View` for each frame and each export, at a cost that follows what is visible.
class Picture {
public:
  virtual ~Picture() = default;

  virtual void draw(Scene &scene, const View &view) = 0;
  virtual std::vector<Control> controls() const { return {}; }
  /// Whether a control changes anything while the others are set so.
  virtual bool heeds(llvm::StringRef control, const View &view) const { return true; }
  virtual Hint explain(const Hit &hit, const View &view) { return {}; }
  /// By default a click pins `hit`, and a second one lets go. It may change settings instead.
  virtual void click(const Hit &hit, View &view);

  /// The layout in which `--at` looks an element up.
  virtual std::optional<Layout> layout(const View &view) { return std::nullopt; }
  /// What to pin in order to light up an element.
  virtual std::optional<Hit> hitOf(llvm::ArrayRef<int64_t> element, const View &view) {
    return std::nullopt;
  }

  /// Each control at its initial value.
  View initialView() const;
};

/// The error lists the picture's controls.
llvm::Expected<Control> controlNamed(const Picture &picture, llvm::StringRef name);
/// Applies `NAME=VALUE`. The error lists what the picture accepts.
llvm::Error applySetting(const Picture &picture, llvm::StringRef setting, View &view);

/// How much larger than life a picture is drawn in so much space, so that its text grows with it.
double magnificationIn(Size space);

/// The whole picture, as it is exported.
Scene drawWhole(Picture &picture, const View &view, Size room = {960, 600});

struct PictureFactory {
  std::string kind;
  std::function<llvm::Expected<std::unique_ptr<Picture>>(llvm::StringRef data)> make;
};

/// Draws the figures that hold a `Data` with a `P`, which is constructed from it.
template <class Data, class P>
struct PictureRegistration : Registered<PictureFactory> {
  PictureRegistration() : Registered({Data::kind, make}) {}
  static llvm::Expected<std::unique_ptr<Picture>> make(llvm::StringRef bytes) {
    llvm::Expected<Data> data = tryDecode<Data>(bytes);
    if (!data)
      return data.takeError();
    return std::make_unique<P>(std::move(*data));
  }
};

llvm::Expected<std::unique_ptr<Picture>> makePicture(const Figure &figure);

/// A starting point in the playground. Register it beside the picture that it leads to:
///
///     static Registered<PlaygroundExample> example({"An f32 tile", "vector<[4]x[4]xf32>"});
struct PlaygroundExample {
  std::string title;
  /// As `--attr` and `--shape` take them.
  std::string text, shape;
};

} // namespace tilescope::viz
