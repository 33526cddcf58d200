#pragma once

#include "core/model/Conflict.h"

namespace tilescope {

/// A value on an Xe GPU.
struct XeLayout {
  std::string attribute;
  /// Its axes are `subgroup` and `round`, `tile`, and `lane`, each where the attribute has that
  /// level, and then `value`.
  Layout layout;
  /// What a subgroup gets in one round, and the part of that which one instruction takes.
  Indices block, tile;
  TILESCOPE_FIELDS(attribute, layout, block, tile)
};

struct XeLayoutFigure {
  static constexpr const char *kind = "xegpu-layout";
  XeLayout value;
  /// Where the layout comes from, in a sentence.
  std::string origin;
  TILESCOPE_FIELDS(value, origin)
};

struct DpasFigure {
  static constexpr const char *kind = "dpas";
  /// A, B and C over the subgroups; empty below workgroup level.
  std::vector<XeLayout> subgroups;
  /// A, B and C of one instruction over the lanes, as the hardware has them.
  std::vector<XeLayout> lanes;
  TILESCOPE_FIELDS(subgroups, lanes)
};

} // namespace tilescope
