// A figure is something that can be drawn about an op, a value, an attribute or a type. To add a
// kind, write three things, each in a file of its own:
//
//     core/model/figures    struct ShuffleFigure, with a static `kind` such as "shuffle"
//     core/engine/targets   a FigureReader that fills it, among the target's hooks
//     viz/figures           static PictureRegistration<ShuffleFigure, ShufflePicture> registration;
//
// The Layout pane, the playground, `layout`, export and `report` then show it.
#pragma once

#include "core/base/Wire.h"

namespace tilescope {

/// How much a figure tells. With nothing selected, the step's most telling one is shown.
enum class Interest : uint8_t { Detail, Normal, Central, Problem };

struct Figure {
  std::string kind;
  /// Short enough for a tab: `Packing of %3`.
  std::string title;
  Interest interest = Interest::Normal;
  /// The line of its op in the step's printed IR and in the user's file, or 0.
  uint32_t printedLine = 0, line = 0;
  /// The value that it is about, or empty.
  std::string value;
  /// An encoded aggregate of the type that `kind` names.
  std::string data;

  template <class Data>
  static Figure of(const Data &data, std::string title, Interest interest = Interest::Normal) {
    return {Data::kind, std::move(title), interest, 0, 0, "", encode(data)};
  }
  bool operator==(const Figure &) const = default;
  TILESCOPE_FIELDS(kind, title, printedLine, line, value, NO_JSON(interest, data))
};

} // namespace tilescope
