#include "app/gui/pictures/PictureView.h"

#include "app/gui/Extensions.h"
#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/pictures/ScenePainter.h"
#include "app/gui/platform/Probes.h"
#include "app/gui/teaching/LessonPlayer.h"
#include "viz/export/Export.h"

#include <cmath>

namespace tilescope::gui {
namespace {

constexpr double secondsPerMoment = 0.7, zoomPerNotch = 1.35;

PictureView *lastDrawn = nullptr;
int lastDrawnFrame = 0;
/// The view under the pointer, and when it last was.
PictureView *pointedAt = nullptr;
int pointedAtFrame = 0;
bool exportsForSlides = false;

const viz::Viewer *viewerToEcho(const PictureView *own) {
  bool holds = pointedAt && pointedAt != own && ImGui::GetFrameCount() - pointedAtFrame <= 1;
  return holds ? pointedAt->viewer() : nullptr;
}

viz::Point toPoint(ImVec2 vector) { return {vector.x, vector.y}; }

float fieldWidth(const viz::Control &control) {
  float widest = 0;
  for (const std::string &choice : control.choices)
    widest = std::max(widest, textWidth(choice));
  switch (control.kind) {
  case viz::Control::Choice:
    return std::min(widest + px(36), px(240));
  case viz::Control::Toggle:
    return ImGui::GetFrameHeight();
  case viz::Control::Number:
    return px(52);
  case viz::Control::Slider:
    return px(130);
  case viz::Control::Play:
    return px(300);
  }
  return 0;
}

/// The value stands beside it, where the knob cannot cover it.
bool slider(const viz::Control &control, int64_t &value, float width) {
  ImVec2 room(textWidth(std::to_string(control.most)) + px(8), ImGui::GetFrameHeight());
  ImGui::BeginGroup();
  ImGui::SetNextItemWidth(width - room.x);
  bool moved =
      ImGui::SliderScalar("##slider", ImGuiDataType_S64, &value, &control.least, &control.most, "");
  ImGui::SameLine(0, 0);
  ImGui::Dummy(room);
  paintText(ImGui::GetItemRectMin() + ImVec2(px(6), (room.y - fontSize(Font::Text)) / 2),
            std::to_string(value), theme().text, Font::Text);
  ImGui::EndGroup();
  return moved;
}

} // namespace

PictureView::~PictureView() {
  if (lastDrawn == this)
    lastDrawn = nullptr;
  if (pointedAt == this)
    pointedAt = nullptr;
}

std::unique_ptr<PictureView> PictureView::pinnedCopy() const {
  auto copy = std::make_unique<PictureView>();
  copy->current = std::make_unique<viz::Viewer>(*current);
  copy->fileName = fileName;
  copy->isPinnedCopy = true;
  return copy;
}

PictureView *PictureView::active() {
  return lastDrawn && lastDrawn->current && ImGui::GetFrameCount() - lastDrawnFrame <= 1 ? lastDrawn
                                                                                         : nullptr;
}

void PictureView::show(std::unique_ptr<viz::Picture> picture, std::string name) {
  auto before = std::exchange(current, std::make_unique<viz::Viewer>(std::move(picture)));
  fileName = std::move(name);
  figure.reset();
  nextMoment.reset();
  offered.reset();
  clicked.reset();
  if (!before)
    return;
  // A chosen length or level is a way of looking; a size or a transpose is about one tensor.
  for (const viz::Control &old : before->picture().controls())
    for (const viz::Control &control : current->picture().controls())
      if (int64_t value = before->view()[old.name];
          control.kind == viz::Control::Choice && control.name == old.name &&
          control.choices == old.choices && value != old.initial)
        current->set(control.name, value);
}

llvm::Error PictureView::show(const Figure &next) {
  if (figure && figure->kind == next.kind && figure->data == next.data)
    return llvm::Error::success();
  llvm::Expected<std::unique_ptr<viz::Picture>> picture = viz::makePicture(next);
  if (!picture)
    return picture.takeError();
  show(std::move(*picture), next.kind);
  figure = next;
  return llvm::Error::success();
}

void PictureView::drawPlayer(const viz::Control &control, int64_t &value) {
  if (button(nextMoment ? "Pause" : "Play")) {
    nextMoment = nextMoment ? std::nullopt : std::optional(ImGui::GetTime() + secondsPerMoment);
    value = nextMoment && value == control.most ? control.least : value;
  }
  for (auto [text, step] : {std::pair("←", -1), std::pair("→", 1)}) {
    ImGui::SameLine(0, px(3));
    if (button(text)) {
      value += step;
      nextMoment.reset();
    }
  }
  ImGui::SameLine();
  if (slider(control, value, px(150)))
    nextMoment.reset();
  if (nextMoment && ImGui::GetTime() >= *nextMoment)
    nextMoment =
        ++value < control.most ? std::optional(ImGui::GetTime() + secondsPerMoment) : std::nullopt;
  if (nextMoment)
    redrawIn(*nextMoment - ImGui::GetTime());
}

void PictureView::drawControl(const viz::Control &control) {
  int64_t was = current->view()[control.name], value = was;
  sameLineIfFits(textWidth(control.label, Font::Small) + px(5) + fieldWidth(control));
  ImGui::PushID(control.name.c_str());
  ImGui::Dummy({textWidth(control.label, Font::Small), ImGui::GetFrameHeight()});
  paintText(ImGui::GetItemRectMin() +
                ImVec2(0, (ImGui::GetFrameHeight() - fontSize(Font::Small)) / 2),
            control.label, value == control.initial ? theme().muted : theme().accent, Font::Small);
  ImGui::SameLine(0, px(5));
  if (control.kind == viz::Control::Choice) {
    if (dropDown(control.name.c_str(), control.choices[value], px(240))) {
      for (auto [index, choice] : llvm::enumerate(control.choices))
        value = menuEntry(choice, int64_t(index) == was) ? index : value;
      ImGui::EndPopup();
    }
  } else {
    if (bool on = value; control.kind == viz::Control::Toggle) {
      value = ImGui::Checkbox("##toggle", &on) ? on : value;
    } else if (control.kind == viz::Control::Number) {
      ImGui::SetNextItemWidth(fieldWidth(control));
      ImGui::InputScalar("##number", ImGuiDataType_S64, &value);
    } else if (control.kind == viz::Control::Slider) {
      slider(control, value, fieldWidth(control));
    } else {
      drawPlayer(control, value);
    }
    probe(control.name, std::to_string(value));
  }
  ImGui::PopID();
  if (value = std::clamp(value, control.least, control.most); value != was)
    current->set(control.name, value);
}

void PictureView::drawTools(App &app) {
  if (std::exchange(besideHeader, false))
    sameLineIfFits(buttonWidth("Export") + buttonWidth("Fit") + buttonWidth("Pin") + px(24));
  if (dropDown("export", "Export", px(120))) {
    for (auto [title, format] :
         {std::pair("SVG…", "svg"), std::pair("PNG…", "png"), std::pair("PDF…", "pdf")})
      if (menuEntry(title, false))
        save(app, format);
    if (menuEntry("Copy", false))
      copy(app);
    ImGui::Separator();
    ImGui::Checkbox("For a slide", &exportsForSlides);
    probe("For a slide", exportsForSlides ? "on" : "off");
    tooltip("Fits a 16:9 slide, with text of 18 points");
    ImGui::EndPopup();
  }
  ImGui::SameLine(0, px(4));
  if (button("Fit"))
    current->fit();
  tooltip("Scroll to zoom and drag to pan. With Ctrl, scrolling zooms the whole picture.");
  if (app.run() && !isPinnedCopy) {
    ImGui::SameLine(0, px(4));
    if (button("Pin"))
      app.execute("picture.pin");
    if (ImGui::IsItemHovered() || ImGui::IsItemFocused())
      lastDrawn = this;
    tooltip("Keep this picture beside those of other steps (Ctrl+Shift+P)");
  }
}

void PictureView::drawControls(App &app) {
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(10, 5));
  if (!isPresenting(app))
    drawTools(app);
  for (const viz::Control &control : current->picture().controls())
    if (current->picture().heeds(control.name, current->view()) &&
        (!offered || llvm::is_contained(*offered, control.name)))
      drawControl(control);
  ImGui::PopStyleVar();
}

std::optional<PictureView::Click> PictureView::takePointer(viz::Point corner) {
  const ImGuiIO &io = ImGui::GetIO();
  double unit = 1 / px(1);
  viz::Point pointer = (toPoint(io.MousePos) - corner) * unit;
  bool hovered = ImGui::IsItemHovered();
  dragged &= !ImGui::IsItemActivated();
  if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
    dragged = true;
    current->drag(pointer - toPoint(ImGui::GetMouseDragDelta()) * unit,
                  toPoint(io.MouseDelta) * unit);
  }
  constexpr double pixelsPerNotch = 60;
  if (hovered && io.MouseWheel != 0 &&
      (io.KeyCtrl || !current->scroll(io.MouseWheel * pixelsPerNotch)))
    current->zoomBy(std::pow(zoomPerNotch, io.MouseWheel), pointer, io.KeyCtrl);
  current->frame(size);
  if (hovered) {
    lastDrawn = pointedAt = this;
    pointedAtFrame = ImGui::GetFrameCount();
  }
  if (const viz::Viewer *other = viewerToEcho(this))
    current->echo(*other);
  else
    current->hover(hovered && !(dragged && ImGui::IsItemActive()) ? std::optional(pointer)
                                                                  : std::nullopt);
  if (!hovered || dragged || !ImGui::IsItemDeactivated())
    return std::nullopt;
  clicked = current->view().hovered;
  Click click{clicked};
  click.hint = current->click(pointer);
  return click;
}

/// The tooltip stands where it hides nothing: on a free part of the canvas, or else outside it.
void PictureView::showHint(viz::Point corner) const {
  const std::string &text = current->hint().text;
  if (text.empty() || !ImGui::IsItemHovered())
    return;
  ImVec2 box = ImGui::CalcTextSize(text.c_str(), nullptr, false, px(430)) + px(22, 18);
  ImVec2 pointer = ImGui::GetMousePos(), min = ImGui::GetItemRectMin(),
         max = ImGui::GetItemRectMax(), screen = ImGui::GetIO().DisplaySize;
  double unit = 1 / px(1);
  float level = std::max(std::min(pointer.y, screen.y - box.y), 0.F);
  ImVec2 at{std::max(std::min(pointer.x, screen.x - box.x), 0.F), std::max(min.y - box.y, 0.F)};
  if (std::optional<viz::Point> free =
          current->freeCorner({box.x * unit, box.y * unit}, (toPoint(pointer) - corner) * unit))
    at = min + px(free->x, free->y);
  else if (min.x >= box.x)
    at = {min.x - box.x, level};
  else if (max.x + box.x <= screen.x)
    at = {max.x, level};
  ImGui::SetNextWindowPos(at);
  tooltip(text);
}

/// What a tooltip would say, in a corner of the canvas.
void PictureView::paintEcho(const char *id) const {
  const std::string &text = current->hint().text;
  if (text.empty())
    return;
  WithFont small(Font::Small);
  ImVec2 padding = px(8, 6), max = ImGui::GetItemRectMax();
  float room = ImGui::GetItemRectSize().x - 2 * padding.x;
  ImVec2 min = max - ImGui::CalcTextSize(text.c_str(), nullptr, false, room) - padding * 2;
  ImGui::GetWindowDrawList()->AddRectFilled(min, max, faded(theme().raised, 0.95F), px(6));
  paintWrapped(min + padding, text, theme().text, Font::Small, room);
  probe(formatText("{0} echo", id), text, min, max);
}

void PictureView::probeScene(const char *id, const viz::Scene &scene, viz::Point corner) const {
  auto onScreen = [&](viz::Point point) {
    viz::Point at = corner + current->toWindow(point) * px(1);
    return ImVec2(at.x, at.y);
  };
  probe(id, scene.allText());
  for (const viz::HitArea &area : llvm::ArrayRef(scene.areas()).take_front(200))
    probe(formatText("{0} {1} {2}", id, area.cells ? "grid" : "part", area.hit.part) +
              (area.cells ? "" : indicesText(area.hit.index)),
          "", onScreen(area.rect.corner()), onScreen({area.rect.right(), area.rect.bottom()}));
}

std::optional<PictureView::Click> PictureView::draw(App &app, const char *id, float footer) {
  if (!current)
    return std::nullopt;
  // Two frames without being drawn tell that the other has left the screen.
  if (!lastDrawn || ImGui::GetFrameCount() - lastDrawnFrame > 1)
    lastDrawn = this;
  if (lastDrawn == this)
    lastDrawnFrame = ImGui::GetFrameCount();
  ImGui::PushID(id);
  drawControls(app);

  ImVec2 space = ImGui::GetContentRegionAvail() - ImVec2(0, footer);
  space = {std::max(space.x, px(80)), std::max(space.y, px(160))};
  size = {space.x / px(1), space.y / px(1)};
  // In a child of its own, the wheel zooms without scrolling the pane, and painting is clipped.
  ImGui::BeginChild("canvas", space, false,
                    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                        ImGuiWindowFlags_NoNav);
  viz::Point corner = toPoint(ImGui::GetCursorScreenPos());
  ImGui::InvisibleButton("picture", space);
  current->frame(size);
  std::optional<Click> click = takePointer(corner);
  if (hidesHints(app))
    current->hover(std::nullopt);
  const viz::Scene &scene = current->frame(size);
  paintScene(scene, corner + current->toWindow({0, 0}) * px(1), current->scale() * px(1));
  if (probing())
    probeScene(id, scene, corner);
  viewerToEcho(this) ? paintEcho(id) : showHint(corner);
  ImGui::EndChild();
  ImGui::PopID();
  return click;
}

PictureExport PictureView::exported() {
  viz::View view = current->view();
  view.hovered.reset();
  viz::Size room = exportsForSlides ? viz::slideRoom : viz::Size{960, 640};
  // A zoomed grid keeps its place only in the room in which it was zoomed.
  if (!view.windows.empty())
    room = current->frame(size).room;
  return {drawWhole(current->picture(), view, room), exportsForSlides ? viz::slideScale : 1};
}

void PictureView::save(App &app, llvm::StringRef format) {
  exported().save(app, fileName + "." + format.str());
}

void PictureView::copy(App &app) {
  if (llvm::Error error = exported().copy())
    return app.report(std::move(error));
  app.notify("Copied the picture");
}

namespace {

Command pictureCommand(std::string id, std::string menu, std::string title, std::string shortcuts,
                       void (*run)(App &, PictureView &)) {
  return {.id = "picture." + std::move(id),
          .menu = std::move(menu),
          .title = std::move(title),
          .shortcuts = std::move(shortcuts),
          .run = [run](App &app) { run(app, *PictureView::active()); },
          .enabled = [](App &) { return PictureView::active() != nullptr; },
          .order = 620};
}

Commands commands{pictureCommand("svg", "File", "Export the picture as SVG…", "",
                                 [](App &app, PictureView &view) { view.save(app, "svg"); }),
                  pictureCommand("png", "File", "Export the picture as PNG…", "",
                                 [](App &app, PictureView &view) { view.save(app, "png"); }),
                  pictureCommand("pdf", "File", "Export the picture as PDF…", "",
                                 [](App &app, PictureView &view) { view.save(app, "pdf"); }),
                  pictureCommand("copy", "File", "Copy the picture", "",
                                 [](App &app, PictureView &view) { view.copy(app); }),
                  pictureCommand("in", "View", "Zoom into the picture", "Alt+I",
                                 [](App &, PictureView &view) { view.viewer()->zoomBy(2); }),
                  pictureCommand("out", "View", "Zoom out of the picture", "Alt+O",
                                 [](App &, PictureView &view) { view.viewer()->zoomBy(0.5); }),
                  pictureCommand("fit", "View", "Fit the picture", "Alt+F",
                                 [](App &, PictureView &view) { view.viewer()->fit(); }),
                  pictureCommand("left", "", "Move left in the picture", "Alt+Left",
                                 [](App &, PictureView &view) { view.viewer()->move(0, -1); }),
                  pictureCommand("right", "", "Move right in the picture", "Alt+Right",
                                 [](App &, PictureView &view) { view.viewer()->move(0, 1); }),
                  pictureCommand("up", "", "Move up in the picture", "Alt+Up",
                                 [](App &, PictureView &view) { view.viewer()->move(-1, 0); }),
                  pictureCommand("down", "", "Move down in the picture", "Alt+Down",
                                 [](App &, PictureView &view) { view.viewer()->move(1, 0); })};

} // namespace
} // namespace tilescope::gui
