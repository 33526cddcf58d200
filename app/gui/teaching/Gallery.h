#pragma once

#include "core/session/Session.h"
#include "viz/Scene.h"

namespace tilescope::gui {

/// The bundled samples, each with a picture that the Layout pane would draw of it. The pictures are
/// made one after another by workers, so a new sample needs nothing but its file.
class Gallery {
public:
  /// Samples in folders of their own are `More`.
  enum class Shelf : uint8_t { Targets, Broken, More };
  struct Thumbnail {
    viz::Scene scene;
    /// The part of it that is drawn on.
    viz::Rect bounds;
    /// The share of a card that it fills with colour.
    double coloured = 0;
  };
  struct Sample {
    std::string path, title, summary;
    Shelf shelf = Shelf::Targets;
    /// Absent until it has been made. A sample without figures gets the outline of its text.
    std::optional<Thumbnail> picture;
    /// Where it opens.
    uint32_t step = 0;
    /// Set it once the sample is in sight.
    bool wanted = false;
  };

  Gallery();
  /// Works on the next picture, without waiting.
  void advance();

  std::vector<Sample> samples;

private:
  /// Returns whether the sample is done.
  bool findPicture(Run &run, Sample &sample);

  std::optional<Session> session;
  /// How often each kind of figure has been used, so that the pictures differ.
  std::map<std::string, int> used;
};

} // namespace tilescope::gui
