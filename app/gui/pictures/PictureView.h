#pragma once

#include "app/gui/App.h"
#include "app/gui/pictures/PictureExport.h"
#include "viz/Viewer.h"

namespace tilescope::gui {

/// Shows any picture, with its controls, tooltips, zooming, panning and export. The View menu's
/// commands act on the one that was pointed at last. Pointing at an element in one lights it in the
/// others on screen. Keep it for as long as its state should last.
class PictureView {
public:
  /// What the user clicked in a frame.
  struct Click {
    /// Absent for the background.
    std::optional<viz::Hit> hit;
    viz::Hint hint;
  };

  PictureView() = default;
  PictureView(const PictureView &) = delete;
  ~PictureView();

  /// `name` is proposed for an exported file. The controls that the picture shares with the one
  /// before keep what the user set them to.
  void show(std::unique_ptr<viz::Picture> picture, std::string name);
  /// The same for a figure. Nothing changes if it is already shown.
  llvm::Error show(const Figure &figure);
  /// Null while nothing is shown.
  viz::Viewer *viewer() const { return current.get(); }

  /// Fills the rest of the pane, but for `footer` pixels at its end. UI tests know the picture as
  /// `id`, which shows all its text, a grid as "`id` grid PART", and a control by its name.
  std::optional<Click> draw(App &app, const char *id, float footer = 0);

  /// What was last clicked in it, once.
  std::optional<viz::Hit> takeClicked() { return std::exchange(clicked, std::nullopt); }

  /// Lets the next `draw` begin its controls on the line of the item before it.
  void continueHeader() { besideHeader = true; }

  /// The same picture, as it is set and zoomed now, to be kept beside others.
  std::unique_ptr<PictureView> pinnedCopy() const;
  /// Of its figure, or empty.
  std::string title() const { return figure ? figure->title : ""; }
  /// The step that it is of, where that may not be the selected one.
  std::optional<StepRef> step;
  /// The only controls to draw, until another picture is shown.
  std::optional<std::vector<std::string>> offered;

  /// The view on screen that was pointed at last, or else any; or null.
  static PictureView *active();
  /// Asks where to save the whole picture, as `svg`, `png` or `pdf`.
  void save(App &app, llvm::StringRef format);
  void copy(App &app);

private:
  void drawTools(App &app);
  void drawControls(App &app);
  void drawControl(const viz::Control &control);
  void drawPlayer(const viz::Control &control, int64_t &value);
  std::optional<Click> takePointer(viz::Point corner);
  PictureExport exported();
  void showHint(viz::Point corner) const;
  void paintEcho(const char *id) const;
  void probeScene(const char *id, const viz::Scene &scene, viz::Point corner) const;

  std::unique_ptr<viz::Viewer> current;
  std::optional<Figure> figure;
  std::optional<viz::Hit> clicked;
  std::string fileName;
  viz::Size size;
  /// When a playing picture next moves on.
  std::optional<double> nextMoment;
  bool dragged = false, besideHeader = false, isPinnedCopy = false;
};

} // namespace tilescope::gui
