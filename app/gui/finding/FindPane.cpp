// The Find pane: one search over every step. Above, each text that matches with the steps in which
// it lives; below, the lines of the selected step.
#include "app/gui/Extensions.h"
#include "app/gui/finding/LifetimeRow.h"
#include "app/gui/shell/Settings.h"
#include "app/gui/source/Source.h"
#include "app/gui/widgets/Background.h"
#include "app/gui/widgets/Widgets.h"
#include "core/protocol/StoredJson.h"
#include "core/session/queries/Search.h"
#include "core/session/queries/Verdicts.h"

#include <cmath>

namespace tilescope::gui {
namespace {

struct Query {
  std::string regex;
  bool matchCase = false;
  bool operator==(const Query &) const = default;
  TILESCOPE_FIELDS(regex, matchCase)
};

using Search = Background<std::pair<Query, StepTexts>, SearchResult>;

bool holds(const FoundLine &line, llvm::StringRef hit) {
  return hit.empty() || llvm::any_of(line.parts, [&](auto part) {
           return llvm::StringRef(line.text).substr(part.first, part.second) == hit;
         });
}

/// The line from its first letter on, or from shortly before a match that would be out of sight.
void paintLine(const FoundLine &line, ImVec2 at, float right) {
  llvm::StringRef text = line.text;
  float advance = textWidth("0", Font::Code);
  auto columns = static_cast<size_t>(std::max(8.F, (right - at.x) / advance));
  size_t start = text.size() - text.ltrim().size();
  if (!line.parts.empty()) {
    auto [first, length] = line.parts.front();
    if (first + length > start + columns && first > start + columns / 4) {
      start = first - columns / 4;
      at.x += paintText(at, "…", theme().faint, Font::Code);
    }
  }
  for (auto [first, length] : line.parts) {
    float from = at.x + textWidth(text.slice(start, first), Font::Code);
    if (from >= right)
      break;
    llvm::StringRef match = text.slice(std::max<size_t>(first, start), first + length);
    float to = std::min(right, from + textWidth(match.take_front(columns), Font::Code));
    ImGui::GetWindowDrawList()->AddRectFilled({from, at.y - px(1)},
                                              {to, at.y + fontSize(Font::Code) + px(1)},
                                              faded(theme().warning, 0.28F), px(2));
  }
  paintText(at, text.substr(start), theme().text, Font::Code, right - at.x);
}

class FindPane {
public:
  void draw(App &app) {
    drawField();
    if (query.regex.empty()) {
      emptyState("Search every step", "Type an op, a type, a name from your file, or a regular "
                                      "expression. Each hit shows where it appears and goes.");
      return;
    }
    if (!compile(*app.run()))
      return;
    const SearchResult *result = searchAll(app);
    if (!result)
      return drawWhileWaiting(app);
    if (result->all.counts.empty()) {
      if (upToDate)
        drawSourceLines(app);
      return;
    }
    const Lifetime &lifetime = chosenIn(*result);
    drawLifetime(app, lifetime);
    drawHits(app, *result);
    if (upToDate && wanted.next && !lifetime.countAt(app.selection().step.index))
      goTo(app, lifetime.firstStep());
    drawLines(app);
  }

  Query query;
  bool wantsKeyboard = false;
  int summons = 0;

private:
  void drawField() {
    if (std::exchange(wantsKeyboard, false))
      ImGui::SetKeyboardFocusHere();
    // A field selects its text only on gaining the keyboard, so each summons makes a new one.
    ImGui::PushID(summons);
    textField("find", "Regular expression", query.regex,
              ImGui::GetContentRegionAvail().x - buttonWidth("Aa") - px(6),
              ImGuiInputTextFlags_AutoSelectAll);
    ImGui::PopID();
    if (ImGui::IsItemDeactivated() && keyPressed("Enter"))
      wantsKeyboard = wanted.next = true;
    ImGui::SameLine(0, px(6));
    query.matchCase ^= button("Aa", query.matchCase ? Look::Primary : Look::Quiet);
    tooltip("Tell capitals from small letters");
  }

  bool compile(const Run &run) {
    if (std::tuple now(query, run.id(), run.feed().done()); std::exchange(compiled, now) != now) {
      problem =
          llvm::toString(LinePattern::create(query.regex, !query.matchCase).moveInto(pattern));
      withNames = problem.empty() && speaksOfNames(*pattern, run.trace());
      chosenHit.clear();
      inSource.reset();
    }
    if (problem.empty())
      return true;
    wanted = {};
    callout(capitalized(problem), Tone::Warning);
    probe("find problem", problem);
    return false;
  }

  NameCache *namesToSearch(App &app) const {
    return withNames && app.state<Settings>().names ? &app.state<NameCache>() : nullptr;
  }

  /// `line` as the IR view spells it, if that matches too.
  FoundLine asShown(App &app, FoundLine line) const {
    NamedStep step = app.state<NameCache>().at(*app.run(), app.selection().step);
    if (step.text && app.state<Settings>().names)
      pattern->scan(step.text->line(line.printedLine), [&](const LinePattern::Line &shown) {
        line = FoundLine::of({line.printedLine, shown.text, shown.parts});
        return false;
      });
    return line;
  }

  const SearchResult *search(Search &job, StepTexts texts, bool withLines) const {
    return job.get({query, std::move(texts)}, [with = *pattern, withLines](auto &key, auto &stop) {
      return searchSteps(key.second, with, withLines, stop);
    });
  }

  /// The last result for this run stays on screen while the next is made.
  const SearchResult *searchAll(App &app) {
    Run &run = *app.run();
    const StepTexts *texts = (namesToSearch(app) ? named : plain).update(run, namesToSearch(app));
    upToDate = texts && search(allSteps, *texts, false);
    if (upToDate)
      resultOf = run.id();
    return texts && resultOf == run.id() ? allSteps.latest() : nullptr;
  }

  /// To give every step of a model its names takes a while, and the selected step need not wait.
  void drawWhileWaiting(App &app) {
    Run &run = *app.run();
    if (!run.feed().done() || !namesToSearch(app)) {
      if (progressView({run.activity().value_or("searching")}) == ProgressChoice::Cancel)
        run.cancel();
      return;
    }
    std::string text = formatText("Looking for your names in every step: {0} of {1}…",
                                  named.collected(), run.trace().steps.size());
    paragraph(text, theme().muted);
    probe("find progress", text);
    drawLines(app);
  }

  const Lifetime &chosenIn(const SearchResult &result) const {
    auto hit = chosenHit.empty() ? result.hits.end()
                                 : std::ranges::find(result.hits, chosenHit, &Lifetime::name);
    return hit == result.hits.end() ? result.all : *hit;
  }

  void goTo(App &app, uint32_t step) {
    app.stepTo({step});
    wanted = {.first = true};
  }

  void drawLifetime(App &app, const Lifetime &lifetime) {
    const Trace &trace = app.run()->trace();
    auto row = [&](const char *title, uint32_t step, bool hasIt) {
      label(title, theme().muted);
      ImGui::SameLine(px(112));
      ImGui::PushID(title);
      std::string text = formatText("step {0}  {1}", step, trace.steps[step].name);
      if (link(text))
        hasIt ? goTo(app, step) : app.stepTo({step});
      ImGui::PopID();
      probe(title, text);
    };
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(8, 4));
    row("First appears", lifetime.firstStep(), true);
    row("Last survives", lifetime.lastStep(), true);
    if (std::optional<uint32_t> remover = stepThatRemoves(lifetime, trace))
      row("Is gone", *remover, false);
    else
      label("It is there to the end.", theme().muted);
    ImGui::PopStyleVar();
  }

  void drawHits(App &app, const SearchResult &result) {
    if (result.hits.empty())
      return;
    ImGui::Dummy(px(0, 0));
    size_t count = result.hits.size();
    drawLifetimeHeader(app, formatText("{0} hit{1}", count, count == 1 ? "" : "s"));
    float row = lifetimeRowHeight();
    size_t inSight = std::max(2.F, ImGui::GetContentRegionAvail().y * 0.5F / row);
    drawRows("hits", count, row, row * std::min(count, inSight), [&](size_t index) {
      const Lifetime &hit = result.hits[index];
      std::optional<uint32_t> step = drawLifetimeRow(app, "hit " + hit.name.substr(0, 200), hit,
                                                     theme().text, hit.name == chosenHit);
      if (!step)
        return;
      bool letsGo = hit.name == chosenHit && *step == app.selection().step.index;
      chosenHit = letsGo ? "" : hit.name;
      if (!letsGo)
        goTo(app, *step);
    });
  }

  /// Makes the selection that Enter or a click asked for, now that the step's lines are known.
  void selectWanted(App &app, llvm::ArrayRef<const FoundLine *> lines) {
    Wanted asked = std::exchange(wanted, {});
    if (lines.empty() || !(asked.first || asked.next))
      return;
    const auto *next = llvm::find_if(
        lines, [&](const FoundLine *line) { return line->printedLine > app.selection().line; });
    reveal = asked.first || next == lines.end() ? 0 : next - lines.begin();
    app.select(app.selection().step, lines[*reveal]->printedLine);
  }

  /// Returns whether it was clicked.
  static bool drawLine(const FoundLine &line, bool selected) {
    std::string id = formatText("found {0}", line.printedLine);
    bool clicked = listRow(id, selected, lifetimeRowHeight());
    probe(id, llvm::StringRef(line.text).take_front(400));
    ImVec2 min = ImGui::GetItemRectMin(), max = ImGui::GetItemRectMax();
    float top = (min.y + max.y - fontSize(Font::Code)) / 2;
    std::string number = std::to_string(line.printedLine);
    paintText({min.x + px(46) - textWidth(number, Font::Code), top}, number, theme().faint,
              Font::Code);
    paintLine(line, {min.x + px(56), top}, max.x - px(6));
    return clicked;
  }

  void drawSourceLines(App &app) {
    if (!inSource)
      inSource = searchSource(app.run()->trace(), *pattern);
    bool entered = std::exchange(wanted, {}).next;
    if (inSource->empty()) {
      emptyState("No step matches", "It is a regular expression, so \\ goes before ( [ * or ?.");
      return;
    }
    if (entered) {
      wantsKeyboard = false;
      showSourceLine(app, inSource->front().printedLine);
    }
    paragraph("No step prints it, but your file has it:", theme().muted);
    drawRows("source lines", inSource->size(), lifetimeRowHeight(), 0, [&](size_t index) {
      if (const FoundLine &line = (*inSource)[index]; drawLine(line, false))
        showSourceLine(app, line.printedLine);
    });
  }

  void drawLines(App &app) {
    const StepRef step = app.selection().step;
    std::shared_ptr<const Snapshot> text = textForSearch(*app.run(), step, namesToSearch(app));
    const SearchResult *result = text ? search(oneStep, {text}, true) : nullptr;
    if (!result)
      return;
    std::vector<const FoundLine *> lines;
    for (const FoundLine &line : *result->lines.front())
      if (holds(line, chosenHit))
        lines.push_back(&line);
    if (upToDate || (!lines.empty() && !wanted.first))
      selectWanted(app, lines);
    std::string title = formatText("{0} line{1} in step {2}", lines.size(),
                                   lines.size() == 1 ? "" : "s", step.text());
    ImGui::Separator();
    label(title, theme().faint, Font::Small);
    probe("found lines", title);
    drawRows(
        "lines", lines.size(), lifetimeRowHeight(), 0,
        [&](size_t index) {
          uint32_t number = lines[index]->printedLine;
          if (drawLine(asShown(app, *lines[index]), number == app.selection().line))
            app.select(step, number);
        },
        std::exchange(reveal, std::nullopt));
  }

  /// Which line to select: the first of the step, or the one after the selection.
  struct Wanted {
    bool first = false, next = false;
  } wanted;
  std::tuple<Query, uint64_t, bool> compiled;
  std::optional<LinePattern> pattern;
  std::string problem, chosenHit;
  bool withNames = false, upToDate = false;
  uint64_t resultOf = 0;
  std::optional<size_t> reveal;
  std::optional<std::vector<FoundLine>> inSource;
  SearchedTexts plain, named;
  Search allSteps, oneStep;
};

Registered<Pane> pane({.id = "find",
                       .title = "Find",
                       .order = 70,
                       .draw = [](App &app) { app.state<FindPane>().draw(app); },
                       .help = "Where a text first appears and last survives."});

Registered<Kept> kept({.key = "find",
                       .save = [](App &app) { return toJson(app.state<FindPane>().query); },
                       .restore =
                           [](App &app, const llvm::json::Value &json) {
                             app.state<FindPane>().query = fromStored<Query>(json);
                           },
                       .perRun = false});

Commands commands{{.id = "go.find",
                   .menu = "Go",
                   .title = "Find in every step…",
                   .shortcuts = "Ctrl+Shift+F",
                   .run =
                       [](App &app) {
                         app.pane = "find";
                         app.state<FindPane>().wantsKeyboard = true;
                         ++app.state<FindPane>().summons;
                       },
                   .order = 405}};

} // namespace
} // namespace tilescope::gui
