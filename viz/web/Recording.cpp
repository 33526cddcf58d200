#include "viz/web/Recording.h"

#include "viz/Recorded.h"
#include "viz/export/Export.h"
#include "viz/lesson/PagePicture.h"
#include "viz/web/ShapePool.h"
#include "viz/web/Stops.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/JSON.h"

#include <cmath>

namespace tilescope::viz {
namespace {

// What things cost, beside the shapes that are drawn.
constexpr double drawingCost = 100, newShapeCost = 25, hintCost = 100;
/// The most of a budget that goes to drawing the states, to pointing in the first of them, and to
/// rings in the others.
constexpr double controlsShare = 0.5, firstShare = 0.8, ringsShare = 0.04;
/// A grid asks for the colours of at most about so many patches.
constexpr double mostPatches = 6000;
/// With fewer patches than this, the right light would be on the wrong cell too often.
constexpr double fewestPatches = 48;
/// A choice of at most so many may be between kinds of picture, each with controls of its own.
constexpr size_t mostModes = 4;

double rounded(double value) { return std::round(value * 100) / 100; }

llvm::json::Array jsonOf(const Rect &rect) {
  return llvm::json::Array{rounded(rect.x), rounded(rect.y), rounded(rect.width),
                           rounded(rect.height)};
}

struct Knob {
  Control control;
  std::vector<int64_t> stops;
};

/// The picture at one value of each control.
struct State {
  Viewer viewer;
  View view;
  Scene scene;
  Frame frame;
  /// Of drawing it once more.
  double cost = 0;
  /// How many states differ from each other in the control that this one has changed.
  size_t siblings = 0;
};

class Recorder {
public:
  Recorder(Viewer viewer, Size room, const RecordingPlan &plan, double share)
      : picture(viewer.picture()), room(room), budget(plan.budget * share), task(plan.task) {
    // A viewer moves its pin along with a control only once it knows its grids.
    viewer.frame(room);
    for (const Control &control : picture.controls())
      if (!plan.offered || llvm::is_contained(*plan.offered, control.name))
        knobs.push_back({control, stopsOf(control, viewer.view()[control.name])});
    states.push_back(stateOf(std::move(viewer)));
  }

  void write(llvm::json::OStream &json) {
    varyControls();
    json.object([&] {
      json.attributeArray("controls", [&] {
        for (const Knob &knob : knobs)
          writeKnob(json, knob);
      });
      json.attributeArray("states", [&] {
        for (const State &state : states)
          writeState(json, state);
      });
      json.attributeArray("texts", [&] {
        for (llvm::StringRef text : texts)
          json.value(printable(text));
      });
      json.attributeArray("shapes", [&] {
        for (llvm::StringRef shape : pool.shapes())
          json.value(shape);
      });
    });
  }

private:
  Frame keep(const Scene &scene, double cost) {
    size_t before = pool.shapes().size();
    Frame frame = pool.add(scene);
    spent += cost + newShapeCost * double(pool.shapes().size() - before);
    return frame;
  }

  State stateOf(Viewer viewer) {
    View view = viewer.view();
    view.settings[recordedSetting] = 1;
    Scene scene = drawWhole(picture, view, room);
    double cost = drawingCost + double(scene.shapes().size());
    for (const HitArea &area : scene.areas())
      cost += std::min(countSpots(area), mostPatches);
    Frame frame = keep(scene, cost);
    return {std::move(viewer), std::move(view), std::move(scene), std::move(frame), cost};
  }

  /// Adds a state for each other stop of `knob`, unless that costs too much or changes nothing.
  bool vary(size_t from, const Knob &knob) {
    const State &origin = states[from];
    if (spent + origin.cost * double(knob.stops.size()) > budget * controlsShare)
      return false;
    std::vector<State> made;
    for (int64_t stop : knob.stops) {
      if (stop == origin.view[knob.control.name])
        continue;
      Viewer viewer = origin.viewer;
      viewer.set(knob.control.name, stop);
      made.emplace_back(stateOf(std::move(viewer))).siblings = knob.stops.size();
    }
    if (llvm::all_of(made, [&](const State &state) { return state.frame == origin.frame; }))
      return false;
    std::ranges::move(made, std::back_inserter(states));
    return true;
  }

  /// Each control moves alone. One that does nothing at first is tried again in the other modes.
  void varyControls() {
    std::vector<Knob> wanted = knobs;
    // A slider is what a lesson tells its reader to move.
    std::ranges::stable_partition(wanted, [](const Knob &knob) {
      return knob.control.kind == Control::Slider || knob.control.kind == Control::Play;
    });
    std::vector<Knob> idle;
    std::vector<size_t> modes;
    for (const Knob &knob : wanted) {
      size_t first = states.size();
      if (!vary(0, knob))
        idle.push_back(knob);
      else if (knob.control.kind == Control::Choice && knob.stops.size() <= mostModes)
        llvm::append_range(modes, llvm::seq(first, states.size()));
    }
    for (size_t mode : modes)
      for (const Knob &knob : idle)
        vary(mode, knob);

    llvm::erase_if(knobs, [&](const Knob &knob) {
      return llvm::all_equal(llvm::map_range(
          states, [&](const State &state) { return state.view[knob.control.name]; }));
    });
    // What is left of the budget goes to the first states.
    std::ranges::stable_sort(states, {}, &State::siblings);
  }

  static void writeKnob(llvm::json::OStream &json, const Knob &knob) {
    constexpr std::array kinds{"choice", "toggle", "choice", "slider", "play"};
    json.object([&] {
      json.attribute("label", printable(knob.control.label));
      json.attribute("kind", kinds[knob.control.kind]);
      json.attributeArray("stops", [&] {
        for (int64_t stop : knob.stops)
          json.value(printable(stopLabel(knob.control, stop)));
      });
    });
  }

  int64_t textNumber(llvm::StringRef text) {
    auto [entry, isNew] = textNumbers.try_emplace(text, texts.size());
    if (isNew)
      texts.push_back(entry->first());
    return entry->second;
  }

  /// What the pointer finds on `hit`. With a `coder` that is the picture as it is then drawn, and
  /// otherwise the cells to ring.
  void writeSpot(llvm::json::OStream &json, const State &state, const Hit &hit,
                 const FrameCoder *coder) {
    View view = state.view;
    view.hovered = hit;
    Hint hint = picture.explain(hit, view);
    spent += hintCost;
    json.object([&] {
      json.attribute("text", textNumber(hint.text));
      if (task && &state == states.data()) {
        Feedback feedback = judgeClick(*task, picture, state.view, state.scene, hit);
        json.attribute(feedback.right ? "right" : "wrong", textNumber(feedback.remark));
      }
      if (coder) {
        Scene scene = drawWhole(picture, view, room);
        reach = {std::max(reach.width, scene.extent().width),
                 std::max(reach.height, scene.extent().height)};
        Frame frame = keep(scene, state.cost);
        if (frame != state.frame)
          json.attribute("lit", llvm::json::Array(coder->runsOf(frame)));
        return;
      }
      json.attributeArray("rings", [&] {
        for (const Hit &cell : hint.counterparts)
          if (cell.index.size() == 2)
            json.value({cell.part, cell.index[0], cell.index[1]});
      });
    });
  }

  void writeArea(llvm::json::OStream &json, const State &state, const HitArea &area,
                 const Lattice &lattice, const FrameCoder *coder) {
    json.object([&] {
      json.attribute("rect", jsonOf(area.rect));
      if (!area.cells)
        return json.attributeArray("spots", [&] { writeSpot(json, state, area.hit, coder); });
      const auto &[rows, columns] = lattice;
      const CellMap &map = *area.cells;
      json.attribute("part", area.hit.part);
      json.attribute("cell", {map.origin.x, map.origin.y, map.cell.width, map.cell.height});
      json.attribute("rows", {rows.first, rows.end, rows.step});
      json.attribute("columns", {columns.first, columns.end, columns.step});
      json.attributeArray("spots", [&] {
        for (int64_t row = 0; row < rows.patches(); ++row)
          for (int64_t column = 0; column < columns.patches(); ++column)
            writeSpot(json, state, {area.hit.part, {rows.middleOf(row), columns.middleOf(column)}},
                      coder);
      });
    });
  }

  /// In a grid of patches, the cell that answers the exercise still has to be found.
  void writeAnswers(llvm::json::OStream &json, const State &state, const FrameCoder *coder) {
    constexpr size_t mostAnswers = 256;
    std::vector<Hit> answers = answersTo(*task, picture, state.view, state.scene);
    for (const Hit &hit : llvm::ArrayRef(answers).take_front(mostAnswers))
      for (const HitArea &area : state.scene.areas()) {
        if (!area.cells || area.hit.part != hit.part)
          continue;
        auto [width, height] = area.cells->cell;
        Point corner = area.cells->origin + Point{hit.index[1] * width, hit.index[0] * height};
        Rect cell = Rect{corner.x, corner.y, width, height}.clippedTo(area.rect);
        if (!cell.empty())
          writeArea(json, state, {cell, hit}, {}, coder);
      }
  }

  /// Whether pointing at a cell draws more than a ring on it and on its counterparts.
  bool lightsMoreThanRings(const State &state) {
    constexpr size_t shapesOfRing = 2, shapesOfCaption = 1;
    return llvm::any_of(state.scene.areas(), [&](const HitArea &area) {
      if (!area.cells)
        return false;
      Lattice whole = latticesOf(area, 1).front();
      View view = state.view;
      view.hovered = {area.hit.part, {whole.rows.middleOf(0), whole.columns.middleOf(0)}};
      size_t rings = 1 + picture.explain(*view.hovered, view).counterparts.size();
      Frame frame = keep(drawWhole(picture, view, room), state.cost);
      llvm::DenseSet<uint32_t> before(llvm::from_range, state.frame);
      size_t added = llvm::count_if(frame, [&](uint32_t shape) { return !before.contains(shape); });
      return added > rings * shapesOfRing + shapesOfCaption;
    });
  }

  struct Detail {
    /// Whether the picture is drawn for each spot.
    bool lit = false;
    double spots = 0;
  };

  /// A state is lit where all its cells can be. The first may also be lit in patches, where that
  /// tells more than rings on the very cell would.
  Detail detailOf(const State &state) {
    bool isFirst = &state == states.data();
    llvm::ArrayRef<HitArea> areas = state.scene.areas();
    double funds = isFirst ? budget * firstShare : budget - spent;
    double litSpots = funds / (state.cost + hintCost);
    if (countSpots(areas) <= litSpots)
      return {true, litSpots};
    if (!isFirst)
      return {false,
              std::max(budget * ringsShare / hintCost / double(states.size()), fewestPatches)};
    if (litSpots >= fewestPatches + double(areas.size()) && lightsMoreThanRings(state))
      return {true, litSpots};
    return {false, funds / hintCost};
  }

  void writeState(llvm::json::OStream &json, const State &state) {
    bool isFirst = &state == states.data();
    llvm::ArrayRef<HitArea> areas = state.scene.areas();
    auto [lit, affordable] = detailOf(state);
    std::vector<Lattice> lattices = latticesOf(areas, affordable);
    FrameCoder coder(state.frame);
    reach = state.scene.extent();

    json.object([&] {
      json.attributeArray("stops", [&] {
        for (const Knob &knob : knobs)
          json.value(llvm::find(knob.stops, state.view[knob.control.name]) - knob.stops.begin());
      });
      json.attribute("frame", llvm::json::Array(FrameCoder().runsOf(state.frame)));
      json.attributeArray("areas", [&] {
        for (auto [area, lattice] : llvm::zip(areas, lattices))
          writeArea(json, state, area, lattice, lit ? &coder : nullptr);
        if (task && isFirst && countSpots(areas) > affordable)
          writeAnswers(json, state, lit ? &coder : nullptr);
      });
      json.attribute("size", {std::ceil(reach.width), std::ceil(reach.height)});
    });
  }

  Picture &picture;
  Size room;
  double budget, spent = 0;
  const std::optional<ClickTask> &task;
  std::vector<Knob> knobs;
  /// The viewer's own comes first.
  std::vector<State> states;
  ShapePool pool;
  llvm::StringMap<int64_t> textNumbers;
  std::vector<llvm::StringRef> texts;
  /// Of all that was drawn for the state that is being written.
  Size reach;
};

} // namespace

std::string recordPicture(const Viewer &viewer, const RecordingPlan &plan) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.SetBuffered();
  llvm::json::OStream json(stream);
  json.array([&] {
    Recorder(viewer, desktopRoom, plan, 0.6).write(json);
    Recorder(viewer, phoneRoom, plan, 0.4).write(json);
  });
  stream.flush();
  return text;
}

} // namespace tilescope::viz
