#include "viz/Color.h"

#include <algorithm>
#include <cmath>

namespace tilescope::viz {

static uint8_t toLevel(double amount) {
  return std::isnan(amount) ? 0 : std::lround(std::clamp(amount, 0.0, 1.0) * 255);
}

namespace {

/// The level of a series colour is a row and a column of this table.
enum Palette : uint8_t { General, Blocks, Subgroups, Tiles, Lanes, ShadesOfA };
constexpr uint32_t palettes[][Color::seriesCount] = {
    // Paul Tol's "light" scheme, which is made for fills under dark labels.
    {0x77aadd, 0xee8866, 0x44bb99, 0xeedd88, 0xffaabb, 0x99ddff, 0xbbcc33, 0xaaaa00},
    {0xf0d878, 0xb7a3f2, 0xd9b48f, 0xf7a6c0, 0x9be3e3, 0xdd98e0, 0xbfd45e, 0xf5eccb},
    {0xf2d16b, 0x9fe0e6, 0xf5a9b8, 0xb5c94a, 0xc49a6c, 0xf7eec0, 0x62b6c4, 0xd9798f},
    {0x8f9bb0, 0xd3d9e3, 0xa9b3c4, 0xe6eaf0, 0x7f8ca3, 0xc5cdda, 0x9ca7ba, 0xdde2ea},
    {0x9f8be8, 0xd6cdf8, 0xb487e3, 0xe2cbf5, 0xc985d9, 0xedcaf1, 0xdc86c8, 0xf6cbe9},
    {0x77aadd, 0xb4d3f0, 0x5b8fd0, 0x93c9ea, 0x7c98dc, 0xc4dcf5, 0x559fd0, 0xa3b9ec},
    {0xee8866, 0xf8c3a5, 0xdf7048, 0xf5ad78, 0xe67c6e, 0xfad2bc, 0xe58c48, 0xf3a899},
    {0x44bb99, 0xa3e0cb, 0x35a37f, 0x84d4a0, 0x3db0a5, 0xb9e9d6, 0x55b273, 0x7fd5c6}};

Color fromPalette(int64_t palette, int64_t index) {
  return {Color::Series,
          uint8_t(palette * Color::seriesCount + uint64_t(index) % Color::seriesCount)};
}

} // namespace

Color Color::series(int64_t index) { return fromPalette(General, index); }
Color Color::operand(int64_t which, int64_t shade) { return fromPalette(ShadesOfA + which, shade); }
Color Color::block(int64_t index) { return fromPalette(Blocks, index); }
Color Color::subgroup(int64_t index) { return fromPalette(Subgroups, index); }
Color Color::tile(int64_t index) { return fromPalette(Tiles, index); }
Color Color::lane(int64_t index) { return fromPalette(Lanes, index); }
Color Color::heat(double amount) { return {Heat, toLevel(amount)}; }
Color Color::diverging(double amount) { return {Diverging, toLevel((amount + 1) / 2)}; }

Color Color::faded(double share) const {
  Color result = *this;
  result.opacity = toLevel(opacity / 255.0 * share);
  return result;
}

Color Color::ink() const {
  Color result = role == None ? Color(Background) : *this;
  result.contrasting = true;
  return result;
}

static Rgba fromHex(uint32_t hex) {
  return {uint8_t(hex >> 16), uint8_t(hex >> 8), uint8_t(hex), 255};
}

static Rgba mix(Rgba from, Rgba to, double share) {
  auto between = [&](int a, int b) { return uint8_t(std::lround(a + (b - a) * share)); };
  return {between(from.red, to.red), between(from.green, to.green), between(from.blue, to.blue),
          255};
}

static Rgba along(llvm::ArrayRef<uint32_t> stops, uint8_t level) {
  double place = level / 255.0 * (stops.size() - 1);
  size_t below = std::min<size_t>(place, stops.size() - 2);
  return mix(fromHex(stops[below]), fromHex(stops[below + 1]), place - below);
}

static Rgba opaque(Color color, Theme theme) {
  auto either = [&](uint32_t dark, uint32_t light) {
    return fromHex(theme == Theme::Dark ? dark : light);
  };
  switch (color.role) {
  case Color::None:
  case Color::Background:
    return either(0x16181d, 0xffffff);
  case Color::Panel:
    return either(0x23272f, 0xf1f3f6);
  case Color::Border:
    return either(0x454c59, 0xc3c9d3);
  case Color::Text:
    return either(0xe4e7ec, 0x1c2028);
  case Color::Muted:
    return either(0x98a1b0, 0x5f6877);
  case Color::Accent:
    return either(0x6aa5ff, 0x1f62d6);
  case Color::Good:
    return either(0x4cc39a, 0x12805c);
  case Color::Warning:
    return either(0xe8b64c, 0xa86a00);
  case Color::Danger:
    return either(0xff6b6b, 0xcc2936);
  case Color::Padding:
    return either(0x3a3f4a, 0xd9dce2);
  case Color::Series:
    return fromHex(palettes[color.level / Color::seriesCount % std::size(palettes)]
                           [color.level % Color::seriesCount]);
  case Color::Heat:
    return along({0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725}, color.level);
  case Color::Diverging:
    return along({0x2166ac, 0x92c5de, 0xf4f4f4, 0xf4a582, 0xb2182b}, color.level);
  }
  return {};
}

Rgba resolve(Color color, Theme theme) {
  if (!color)
    return {};
  Rgba result = opaque(color, theme);
  if (!color.contrasting) {
    result.alpha = color.opacity;
    return result;
  }
  Rgba seen = mix(opaque(Color::Background, theme), result, color.opacity / 255.0);
  bool bright = 0.299 * seen.red + 0.587 * seen.green + 0.114 * seen.blue > 120;
  return opaque(Color::Text, bright ? Theme::Light : Theme::Dark);
}

} // namespace tilescope::viz
