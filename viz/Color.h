#pragma once

#include <cstdint>

namespace tilescope::viz {

enum class Theme : uint8_t { Dark, Light };

/// A colour by its meaning. Only a painter knows the theme.
struct Color {
  enum Role : uint8_t {
    None,
    Background,
    /// A card or an unused cell.
    Panel,
    Border,
    Text,
    Muted,
    /// What is hovered or selected.
    Accent,
    Good,
    Warning,
    Danger,
    Padding,
    Series,
    Heat,
    Diverging,
  };
  Role role = None;
  uint8_t level = 0;
  uint8_t opacity = 255;
  bool contrasting = false;

  Color(Role role = None, uint8_t level = 0) : role(role), level(level) {}

  static constexpr int seriesCount = 8;
  /// For things that only have to be told apart. The colours stay apart under every kind of colour
  /// blindness, but they repeat, so give a label too. The first three are those of A, B and C.
  static Color series(int64_t index);
  /// The hue of A, B or C, for 0, 1 or 2. Other shades than 0 tell its blocks apart.
  static Color operand(int64_t which, int64_t shade = 0);
  /// For the parts of one tensor, in none of those hues.
  static Color block(int64_t index);
  /// Each level of a GPU has a palette of its own.
  static Color subgroup(int64_t index);
  static Color tile(int64_t index);
  static Color lane(int64_t index);
  /// For amounts from 0 to 1.
  static Color heat(double amount);
  /// For amounts from -1 to 1.
  static Color diverging(double amount);

  /// With that share of its opacity.
  Color faded(double share) const;
  /// The colour of text that stays readable on this fill.
  Color ink() const;

  explicit operator bool() const { return role != None; }
  bool operator==(const Color &) const = default;
};

struct Rgba {
  uint8_t red = 0, green = 0, blue = 0, alpha = 0;
  bool operator==(const Rgba &) const = default;
};

Rgba resolve(Color color, Theme theme);

} // namespace tilescope::viz
