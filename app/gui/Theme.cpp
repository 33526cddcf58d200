#include "app/gui/Theme.h"

#include "app/gui/platform/ImGuiVersion.h"
#include "viz/Font.h"

#include <array>
#include <cmath>

namespace tilescope::gui {
namespace {

constexpr ImU32 rgb(uint32_t hex) { return IM_COL32(hex >> 16, hex >> 8 & 255, hex & 255, 255); }

constexpr Theme darkTheme{.dark = true,
                          .backdrop = rgb(0x0D0F14),
                          .panel = rgb(0x161920),
                          .raised = rgb(0x21252F),
                          .hovered = rgb(0x2C313E),
                          .border = rgb(0x2A2F3A),
                          .text = rgb(0xE2E5EC),
                          .muted = rgb(0x9AA2B2),
                          .faint = rgb(0x687082),
                          .accent = rgb(0x6EA0FF),
                          .onAccent = rgb(0x0B1220),
                          .good = rgb(0x56C98B),
                          .warning = rgb(0xE8B454),
                          .bad = rgb(0xF4717C),
                          .op = rgb(0x86B4FF),
                          .value = rgb(0xE2E5EC),
                          .type = rgb(0x62C8BC),
                          .attribute = rgb(0xC9A0F2),
                          .symbol = rgb(0xF0CC7E),
                          .number = rgb(0xF2A677),
                          .string = rgb(0xA8D484),
                          .keyword = rgb(0xA3ABBD)};

constexpr Theme lightTheme{.dark = false,
                           .backdrop = rgb(0xEBEDF2),
                           .panel = rgb(0xFFFFFF),
                           .raised = rgb(0xF0F2F6),
                           .hovered = rgb(0xE0E4EC),
                           .border = rgb(0xD8DCE4),
                           .text = rgb(0x1B1F29),
                           .muted = rgb(0x586072),
                           .faint = rgb(0x858D9E),
                           .accent = rgb(0x2563EB),
                           .onAccent = rgb(0xFFFFFF),
                           .good = rgb(0x14804A),
                           .warning = rgb(0xA16207),
                           .bad = rgb(0xCF2E3E),
                           .op = rgb(0x1D55CC),
                           .value = rgb(0x1B1F29),
                           .type = rgb(0x0B7A72),
                           .attribute = rgb(0x8341C8),
                           .symbol = rgb(0x8F6200),
                           .number = rgb(0xB8500F),
                           .string = rgb(0x3F7A16),
                           .keyword = rgb(0x586072)};

struct FontSpec {
  viz::Face face;
  /// From the ascender to the descender.
  float height;
};

constexpr std::array<FontSpec, 9> fontSpecs{{{viz::Face::Sans, 16},
                                             {viz::Face::Sans, 14},
                                             {viz::Face::Bold, 16},
                                             {viz::Face::Bold, 19},
                                             {viz::Face::Bold, 34},
                                             {viz::Face::Mono, 17},
                                             {viz::Face::Sans, 28},
                                             {viz::Face::Bold, 28},
                                             {viz::Face::Mono, 28}}};

const Theme *current = &darkTheme;
float currentScale = 0;
std::array<ImFont *, fontSpecs.size()> fonts;

void loadFonts() {
  static constexpr ImWchar all[] = {0x20,   0x17F,  0x386,  0x3CE,  0x400,  0x45F,  0x2013,
                                    0x2026, 0x2039, 0x203A, 0x2190, 0x2194, 0x2212, 0x2212,
                                    0x2248, 0x2248, 0x2260, 0x2265, 0x25B6, 0x25B6, 0x25CF,
                                    0x25CF, 0x2713, 0x2713, 0x2717, 0x2717, 0};
  static constexpr ImWchar latin[] = {0x20, 0x7E, 0xB5, 0xB5, 0xD7, 0xD7, 0x2026, 0x2026, 0};
  // Raised and lowered digits, and the signs of formulas.
  static constexpr ImWchar signs[] = {0x2070, 0x208E, 0x21A6, 0x21A6, 0x21D2, 0x21D4,
                                      0x2200, 0x222B, 0x2261, 0x2261, 0x2282, 0x2287,
                                      0x2295, 0x2297, 0x2308, 0x230B, 0};
  ImFontAtlas &atlas = *ImGui::GetIO().Fonts;
  for (size_t index = 0; index < fonts.size(); ++index) {
    auto which = static_cast<Font>(index);
    ImFontConfig config;
    config.SizePixels = fontSize(which);
    // Large glyphs gain nothing from it, and their atlas would outgrow the largest texture.
    config.OversampleH = fontSize(which) < 52 ? 2 : 1;
    // Light text on a dark ground looks thinner than it is.
    config.RasterizerMultiply = 1.15F;
    config.GlyphRanges = which == Font::Title ? latin : all;
    std::string path = viz::fontPath(fontSpecs[index].face);
    fonts[index] = path.empty() ? atlas.AddFontDefault(&config)
                                : atlas.AddFontFromFileTTF(path.c_str(), fontSize(which), &config);
    // A sign comes from the first of these that has it.
    config.MergeMode = true;
    config.GlyphRanges = signs;
    for (const std::string &source : {path, viz::fontPath(viz::Face::Mono)})
      if (which != Font::Title && !source.empty())
        atlas.AddFontFromFileTTF(source.c_str(), fontSize(which), &config);
  }
}

void setSizes(ImGuiStyle &style) {
  style.WindowPadding = px(12, 10);
  style.FramePadding = px(9, 5);
  style.ItemSpacing = px(8, 6);
  style.ItemInnerSpacing = px(6, 4);
  style.CellPadding = px(8, 4);
  style.IndentSpacing = px(16);
  style.ScrollbarSize = px(11);
  style.GrabMinSize = px(14);
  style.WindowRounding = style.PopupRounding = style.ChildRounding = px(8);
  style.FrameRounding = style.GrabRounding = style.TabRounding = style.ScrollbarRounding = px(5);
  style.DisplaySafeAreaPadding = {0, 0};
}

void setColors(ImGuiStyle &style, const Theme &from) {
  from.dark ? ImGui::StyleColorsDark(&style) : ImGui::StyleColorsLight(&style);
  auto set = [&](ImU32 color, std::initializer_list<ImGuiCol> slots) {
    for (ImGuiCol slot : slots)
      style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(color);
  };
  set(from.text, {ImGuiCol_Text});
  set(from.faint, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
  set(from.panel, {ImGuiCol_WindowBg});
  set(from.dark ? rgb(0x1B1F28) : from.panel, {ImGuiCol_PopupBg});
  set(0, {ImGuiCol_ChildBg, ImGuiCol_MenuBarBg, ImGuiCol_ScrollbarBg, ImGuiCol_Tab,
          ImGuiCol_ResizeGrip});
  set(from.border,
      {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
  set(from.dark ? rgb(0x262B36) : from.raised,
      {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_TableHeaderBg});
  set(from.hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                     ImGuiCol_HeaderHovered, ImGuiCol_TabHovered});
  set(faded(from.faint, 0.4F), {ImGuiCol_ScrollbarGrab});
  set(faded(from.faint, 0.7F), {ImGuiCol_ScrollbarGrabHovered});
  set(faded(from.raised, 0.5F), {ImGuiCol_TableRowBgAlt});
  set(faded(from.accent, 0.2F), {ImGuiCol_Header, ImGuiCol_TabActive});
  set(faded(from.accent, 0.35F),
      {ImGuiCol_HeaderActive, ImGuiCol_ButtonActive, ImGuiCol_TextSelectedBg});
  set(from.accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive,
                    ImGuiCol_NavHighlight, ImGuiCol_PlotHistogram, ImGuiCol_PlotLines,
                    ImGuiCol_DragDropTarget, ImGuiCol_SeparatorHovered, ImGuiCol_SeparatorActive});
  set(IM_COL32(0, 0, 0, from.dark ? 140 : 70), {ImGuiCol_ModalWindowDimBg});
}

} // namespace

ImU32 Theme::color(Tone tone) const {
  return std::array{muted, accent, good, warning, bad}[static_cast<size_t>(tone)];
}

const Theme &theme() { return *current; }

ImU32 faded(ImU32 color, float opacity) {
  auto alpha = static_cast<ImU32>((color >> IM_COL32_A_SHIFT) * opacity);
  return (color & ~IM_COL32_A_MASK) | alpha << IM_COL32_A_SHIFT;
}

float px(float length) { return length * currentScale; }
ImFont *font(Font which) { return fonts[static_cast<size_t>(which)]; }
float fontSize(Font which) { return std::round(px(fontSpecs[static_cast<size_t>(which)].height)); }
WithFont::WithFont(Font which) { pushFont(font(which), fontSize(which)); }

void applyTheme(bool dark, float scale) {
  const Theme *wanted = dark ? &darkTheme : &lightTheme;
  if (wanted == current && scale == currentScale)
    return;
  current = wanted;
  if (float previous = std::exchange(currentScale, scale); previous != scale) {
    if (previous > 0)
      dropFonts();
    loadFonts();
  }
  setSizes(ImGui::GetStyle());
  setColors(ImGui::GetStyle(), *current);
}

} // namespace tilescope::gui
