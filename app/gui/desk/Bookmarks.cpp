#include "app/gui/desk/Bookmarks.h"

#include "app/gui/Extensions.h"
#include "app/gui/desk/Desk.h"
#include "app/gui/desk/GoingTo.h"
#include "app/gui/widgets/Banner.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Icons.h"
#include "core/protocol/StoredJson.h"

#include <cmath>

namespace tilescope::gui {
namespace {

struct Bookmark {
  Place place;
  std::string note;
  /// The start of its line with the user's names.
  std::string shown;
  bool operator==(const Bookmark &) const = default;
  TILESCOPE_FIELDS(JSON_INLINE(place), note, shown)
};

/// A bookmark, and where it is in the current run.
struct Located {
  Bookmark bookmark;
  std::optional<StepRef> step;
  /// Its line in `text`, which is that of its step when it was last selected.
  uint32_t line = 0;
  std::shared_ptr<const Snapshot> text;
};

struct Shelf {
  /// In the order of their steps and lines.
  std::vector<Located> all;
  /// The run and the number of steps that they were located in.
  std::pair<uint64_t, size_t> locatedIn;
  bool unsaved = false;

  void add(Bookmark bookmark) {
    if (std::ranges::count(all, bookmark, &Located::bookmark) > 0)
      return;
    all.push_back({std::move(bookmark)});
    std::ranges::stable_sort(all, {}, [](const Located &each) {
      return std::tie(each.bookmark.place.step, each.bookmark.place.printedLine);
    });
    locatedIn = {};
  }

  void remove(const Bookmark &bookmark) {
    llvm::erase_if(all, [&](const Located &each) { return each.bookmark == bookmark; });
  }
};

struct Shelves {
  std::map<std::string, Shelf> byInput;
};

Shelf &shelfOf(App &app) {
  Run &run = *app.run();
  Shelf &shelf = app.state<Shelves>().byInput[run.options().path];
  std::pair now(run.id(), run.trace().steps.size());
  bool moved = std::exchange(shelf.locatedIn, now) != now;
  for (Located &each : shelf.all) {
    if (moved)
      each = {each.bookmark, locateStep(each.bookmark.place, run.trace())};
    if (each.step != app.selection().step)
      continue;
    if (auto ir = run.irAt(*each.step).ir; ir && std::exchange(each.text, ir) != ir)
      each.line = locateLine(each.bookmark.place, *ir);
  }
  return shelf;
}

bool isSelected(App &app, const Located &each) {
  return each.step == app.selection().step && each.line == app.selection().line;
}

struct Editor {
  bool open = false, wantsKeyboard = false;
  std::optional<Bookmark> original;
  Bookmark edited;
};

void edit(App &app, const Bookmark &bookmark) {
  app.state<Editor>() = {true, true, bookmark, bookmark};
}

void bookmarkSelection(App &app) {
  for (const Located &each : shelfOf(app).all)
    if (isSelected(app, each))
      return edit(app, each.bookmark);
  Bookmark bookmark{placeOf(*app.run(), app.selection())};
  if (uint32_t line = bookmark.place.printedLine)
    bookmark.shown =
        startOfLine(app.state<NameCache>().at(*app.run(), app.selection().step).text->line(line));
  app.state<Editor>() = {true, true, std::nullopt, bookmark};
}

void replace(App &app, const std::optional<Bookmark> &original, std::optional<Bookmark> next) {
  app.later([&app, original, next = std::move(next)] {
    Shelf &shelf = shelfOf(app);
    if (original)
      shelf.remove(*original);
    if (next)
      shelf.add(*next);
    shelf.unsaved = true;
  });
}

std::string titleOf(const StepRef &step, const Place &place) {
  return formatText("Step {0}  {1}", step.text(), place.pass);
}

void drawEditor(App &app) {
  auto &editor = app.state<Editor>();
  editor.open &= app.run() != nullptr;
  if (!beginDialog("Bookmark", editor.open, {600, 0}))
    return;
  const Place &place = editor.edited.place;
  label(titleOf(place.step, place), theme().muted);
  if (!editor.edited.shown.empty()) {
    ImGui::Dummy({ImGui::GetContentRegionAvail().x, fontSize(Font::Code)});
    paintText(ImGui::GetItemRectMin(), editor.edited.shown, theme().muted, Font::Code,
              ImGui::GetItemRectSize().x);
  }
  if (std::exchange(editor.wantsKeyboard, false))
    ImGui::SetKeyboardFocusHere();
  bool entered = textField("note", "A note, if you like", editor.edited.note, 0,
                           ImGuiInputTextFlags_EnterReturnsTrue);
  if (button("Keep", Look::Primary) || entered) {
    replace(app, editor.original, editor.edited);
    editor.open = false;
  }
  ImGui::SameLine();
  if (button(editor.original ? "Remove" : "Cancel", Look::Quiet)) {
    if (editor.original)
      replace(app, editor.original, std::nullopt);
    editor.open = false;
  }
  endDialog();
}

/// Why a bookmark does not lead to its place in this run, or empty.
llvm::StringRef lossOf(const Located &each) {
  if (!each.step)
    return "This pipeline has no such step.";
  return each.text && each.bookmark.place.printedLine && !each.line ? "Its op is gone." : "";
}

void drawCard(App &app, const Located &each, size_t index) {
  const auto &[place, note, shown] = each.bookmark;
  ImVec2 corner = ImGui::GetCursorScreenPos(), padding = px(10, 8);
  float width = ImGui::GetContentRegionAvail().x, inner = width - 2 * padding.x;
  float noteHeight =
      note.empty() ? 0 : ImGui::CalcTextSize(note.c_str(), nullptr, false, inner).y + px(5);
  llvm::StringRef loss = lossOf(each), last = loss.empty() ? shown : loss;
  float height = px(20) + noteHeight + (last.empty() ? 0 : px(20)) + 2 * padding.y;
  ImU32 fill = isSelected(app, each) ? faded(theme().accent, 0.2F) : faded(theme().raised, 0.6F);
  std::string id = formatText("bookmark {0}", index);
  if (blankButton(id, {width, height}, fill, faded(theme().accent, 0.14F)))
    goTo(app, place);
  std::string title = titleOf(each.step.value_or(place.step), place);
  probe(id, formatText("{0}: {1} {2}", title, note, last));
  ImGui::PushID(static_cast<int>(index));
  if (ImGui::BeginPopupContextItem("menu")) {
    if (ImGui::MenuItem("Edit the note…"))
      edit(app, each.bookmark);
    if (ImGui::MenuItem("Remove"))
      replace(app, each.bookmark, std::nullopt);
    probe("Remove");
    ImGui::EndPopup();
  }
  ImGui::PopID();
  ImVec2 at = corner + padding;
  paintIcon(Icon::Bookmark, at + px(5, 9), theme().accent);
  paintText(at + px(18, 0), title, theme().text, Font::Strong, inner - px(18));
  paintWrapped(at + px(0, 24), note, theme().text, Font::Text, inner);
  paintText(at + ImVec2(0, px(24) + noteHeight), last,
            loss.empty() ? theme().muted : theme().warning, loss.empty() ? Font::Code : Font::Small,
            inner);
}

void drawNotes(App &app) {
  const Shelf &shelf = shelfOf(app);
  if (shelf.all.empty()) {
    if (emptyState("No bookmarks yet",
                   "Ctrl+M marks the selected step or op, with a note. A saved trace holds them, "
                   "with your inputs and verdicts.",
                   "Bookmark this place"))
      app.execute("go.bookmark");
    return;
  }
  if (button("Bookmark this place"))
    app.execute("go.bookmark");
  sameLineIfFits(buttonWidth("Save them in a trace…"));
  if (button("Save them in a trace…", Look::Quiet))
    app.execute("file.saveTrace");
  for (auto [index, each] : llvm::enumerate(shelf.all))
    drawCard(app, each, index);
}

void goToNext(App &app, bool backwards) {
  std::vector<const Located *> all;
  for (const Located &each : shelfOf(app).all)
    if (each.step)
      all.push_back(&each);
  if (backwards)
    std::ranges::reverse(all);
  auto isAhead = [&](const Located *each) {
    auto order =
        std::tie(*each->step, each->line) <=> std::tie(app.selection().step, app.selection().line);
    return backwards ? order < 0 : order > 0;
  };
  auto next = llvm::find_if(all, isAhead);
  if (!all.empty())
    goTo(app, (next == all.end() ? all.front() : *next)->bookmark.place);
}

bool hasBookmarks(App &app) { return app.run() && !shelfOf(app).all.empty(); }

llvm::json::Value save(App &app) {
  llvm::json::Array saved;
  for (const Located &each : shelfOf(app).all)
    saved.push_back(toJson(each.bookmark));
  return saved;
}

/// Those of a trace join the user's own.
void restore(App &app, const llvm::json::Value &json) {
  constexpr size_t most = 2000;
  Shelf &shelf = shelfOf(app);
  for (const Bookmark &bookmark : fromStored<std::vector<Bookmark>>(json))
    if (shelf.all.size() < most)
      shelf.add(bookmark);
}

/// An input without a desk, such as stdin, keeps its bookmarks only in a trace.
std::string unsavedBookmarks(App &app, const Leaving &leaving) {
  bool lost = leaving.runs != Leaving::Runs::None && hasBookmarks(app) && shelfOf(app).unsaved &&
              !isRemembered(app, app.run()->options().path);
  return lost ? "the bookmarks that no saved trace holds" : "";
}

Registered<Overlay> overlay({drawEditor});
Registered<Guard> guard({unsavedBookmarks});
Registered<Kept> kept({.key = bookmarksKey, .save = save, .restore = restore, .perRun = false});
Registered<Pane> pane({.id = "notes",
                       .title = "Notes",
                       .order = 72,
                       .draw = drawNotes,
                       .help = "Your bookmarks on steps and ops, with their notes."});

Commands commands{{.id = "go.bookmark",
                   .menu = "Go",
                   .title = "Bookmark, with a note…",
                   .shortcuts = "Ctrl+M",
                   .run = bookmarkSelection,
                   .order = 500,
                   .inContextMenu = true},
                  {.id = "go.nextBookmark",
                   .menu = "Go",
                   .title = "Next bookmark",
                   .shortcuts = "F2",
                   .run = [](App &app) { goToNext(app, false); },
                   .enabled = hasBookmarks,
                   .order = 501},
                  {.id = "go.previousBookmark",
                   .menu = "Go",
                   .title = "Previous bookmark",
                   .shortcuts = "Shift+F2",
                   .run = [](App &app) { goToNext(app, true); },
                   .enabled = hasBookmarks,
                   .order = 502}};

} // namespace

std::optional<std::string> notesAtStep(App &app, uint32_t step) {
  std::optional<std::string> notes;
  for (const Located &each : shelfOf(app).all)
    if (each.step && each.step->index == step)
      notes = notes.value_or("") + (each.bookmark.note.empty() ? "" : "\n" + each.bookmark.note);
  return notes;
}

void drawBookmarks(App &app, CodeView &code) {
  const Bookmark *shown = nullptr;
  for (const Located &each : shelfOf(app).all) {
    if (each.step != app.selection().step)
      continue;
    const std::string &note = each.bookmark.note;
    if (each.line)
      code.marks.try_emplace(each.line, Tone::Accent, note.empty() ? "Bookmark" : note);
    // One note stays up throughout its step, so that the IR does not jump under a click.
    if (!note.empty() && (!shown || isSelected(app, each)))
      shown = &each.bookmark;
  }
  if (!shown)
    return;
  beginBanner("note bar", 1, Tone::Accent);
  paintIcon(Icon::Bookmark, ImGui::GetCursorScreenPos() + px(5, 9), theme().accent);
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + px(18));
  if (bannerTitle(shown->note, "Notes", "All bookmarks. F2 goes to the next."))
    app.pane = "notes";
  probe("shown note", shown->note);
  endBanner();
}

void takeInBookmarks(App &app, const llvm::json::Value &before, const llvm::json::Value &after) {
  if (before == after)
    return;
  auto old = fromStored<std::vector<Bookmark>>(before);
  auto now = fromStored<std::vector<Bookmark>>(after);
  Shelf &shelf = shelfOf(app);
  for (const Bookmark &bookmark : old)
    if (!llvm::is_contained(now, bookmark))
      shelf.remove(bookmark);
  for (const Bookmark &bookmark : now)
    if (!llvm::is_contained(old, bookmark))
      shelf.add(bookmark);
}

void markBookmarksSaved(App &app) { shelfOf(app).unsaved = false; }

} // namespace tilescope::gui
