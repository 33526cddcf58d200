// The commands that work on the code view in use: the IR view, or one in a tab that was clicked.
#include "app/gui/shell/Settings.h"
#include "app/gui/source/Source.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/Document.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/QuickPick.h"
#include "core/text/TextStructure.h"

namespace tilescope::gui {
namespace {

CodeView *viewInUse(App &app) {
  if (!CodeView::active())
    irView(app).activate();
  return app.run() ? CodeView::active() : nullptr;
}

/// Makes `command` call `act` on the view in use.
Command onView(Command command, std::function<void(App &, CodeView &)> act) {
  command.enabled = [](App &app) { return viewInUse(app) != nullptr; };
  command.run = [act = std::move(act)](App &app) {
    CodeView &view = *viewInUse(app);
    act(app, view);
    takeSelection(app, view);
  };
  return command;
}

template <class... Parameters, class... Arguments>
Command onView(Command command, void (CodeView::*method)(Parameters...), Arguments... arguments) {
  return onView(std::move(command), [=](App &, CodeView &view) { (view.*method)(arguments...); });
}

void pickLine(App &app, CodeView &view, std::string title, const std::vector<uint32_t> &lines,
              const std::string &name,
              llvm::function_ref<llvm::StringRef(llvm::StringRef)> titleOf) {
  std::vector<Picker::Item> items;
  items.reserve(lines.size());
  for (uint32_t line : lines)
    items.push_back({titleOf(view.document()->after->line(line)).take_front(200).str(), "",
                     formatText(&view == &irView(app) ? "printed line {0}" : "line {0}", line)});
  quickPick(app, std::move(title), std::move(items), [&app, lines, name](size_t at) {
    if (CodeView *chosen = viewInUse(app)) {
      chosen->choose(lines[at], name);
      takeSelection(app, *chosen);
    }
  });
}

void listUses(App &app, CodeView &view) {
  const Snapshot &text = *view.document()->after;
  std::string name = view.nameInFocus();
  std::vector<uint32_t> uses = mentionsOf(text, view.selectedLine, name).uses;
  if (uses.empty())
    return app.notify(name.empty() ? "Select a value first" : name + " has no uses");
  pickLine(app, view, "Uses", uses, name, [](llvm::StringRef line) { return line.trim(); });
}

void copySelection(App &app, CodeView &view) {
  std::string text = view.selectedText();
  if (text.empty())
    return app.notify("Select some lines first; Ctrl+A selects them all");
  copyToClipboard(withUsedAliases(app, view, text));
  size_t lines = llvm::count(text, '\n');
  app.notify(formatText("Copied {0} {1}", lines, lines == 1 ? "line" : "lines"));
}

void saveIr(App &app) {
  const StepRef &step = app.selection().step;
  if (std::shared_ptr<const Snapshot> ir = app.run()->irAt(step).ir)
    saveFile(app, "Save the IR", formatText("step-{0}.mlir", step.text()), ir->text().str());
}

Command diffMode(const char *id, const char *title, const char *shortcut, DiffMode mode) {
  return {.id = id,
          .menu = "View",
          .title = title,
          .shortcuts = shortcut,
          .run = [mode](App &app) { app.state<Settings>().diffMode = mode; },
          .checked = [mode](App &app) { return app.state<Settings>().diffMode == mode; },
          .order = 100 + static_cast<int>(mode)};
}

/// For the commands of no menu, in the order in which they are listed.
Command key(const char *id, const char *title, const char *shortcuts, bool inContextMenu = false) {
  static int order = 0;
  return {.id = id,
          .title = title,
          .shortcuts = shortcuts,
          .order = ++order,
          .inContextMenu = inContextMenu};
}

Commands commands{
    onView(key("code.down", "Next line", "code:Down"), &CodeView::moveSelection, 1, false),
    onView(key("code.up", "Previous line", "code:Up"), &CodeView::moveSelection, -1, false),
    onView(key("code.extendDown", "Select downwards", "code:Shift+Down"), &CodeView::moveSelection,
           1, true),
    onView(key("code.extendUp", "Select upwards", "code:Shift+Up"), &CodeView::moveSelection, -1,
           true),
    onView(key("code.pageDown", "Next page", "code:PageDown"),
           [](App &, CodeView &view) { view.moveSelection(view.linesPerPage(), false); }),
    onView(key("code.pageUp", "Previous page", "code:PageUp"),
           [](App &, CodeView &view) { view.moveSelection(-view.linesPerPage(), false); }),
    onView(key("code.top", "First line", "code:Home"), &CodeView::moveSelection, -INT64_MAX, false),
    onView(key("code.bottom", "Last line", "code:End"), &CodeView::moveSelection, INT64_MAX, false),
    onView(key("code.right", "Next name on the line", "code:Right"), &CodeView::moveAlongLine,
           false),
    onView(key("code.left", "Previous name on the line", "code:Left"), &CodeView::moveAlongLine,
           true),
    onView(key("code.nextChange", "Next change", "N"), &CodeView::moveToChange, false),
    onView(key("code.previousChange", "Previous change", "Shift+N"), &CodeView::moveToChange, true),
    onView(key("code.definition", "Go to definition", "F12 code:Enter", true),
           &CodeView::goToDefinition),
    onView(key("code.uses", "List the uses…", "Shift+F12", true), listUses),
    onView(key("code.nextUse", "Next use", "U"), &CodeView::moveToName, false),
    onView(key("code.previousUse", "Previous use", "Shift+U"), &CodeView::moveToName, true),
    onView(key("code.fold", "Fold or unfold", "code:Space", true), &CodeView::toggleFold),
    onView(key("code.chips", "Open or close the line's chips", "O"), &CodeView::toggleChips),
    onView(key("code.selectAll", "Select all", "Ctrl+A"), &CodeView::selectAll),
    onView(key("code.copy", "Copy", "Ctrl+C", true), copySelection),
    onView(key("code.escape", "Close the search, or select nothing", "code:Escape timeline:Escape"),
           [](App &, CodeView &view) {
             if (!view.closeSearch())
               view.choose(0);
           }),
    onView(
        {.id = "go.search", .menu = "Go", .title = "Search…", .shortcuts = "Ctrl+F", .order = 400},
        &CodeView::openSearch),
    onView({.id = "go.nextMatch",
            .menu = "Go",
            .title = "Next match",
            .shortcuts = "F3",
            .order = 401},
           &CodeView::findNext, false),
    onView({.id = "go.previousMatch",
            .menu = "Go",
            .title = "Previous match",
            .shortcuts = "Shift+F3",
            .order = 402},
           &CodeView::findNext, true),
    onView({.id = "go.function",
            .menu = "Go",
            .title = "Go to function…",
            .shortcuts = "Ctrl+T",
            .order = 410},
           [](App &app, CodeView &view) {
             pickLine(app, view, "Functions", view.document()->functions, "", functionNameOn);
           }),
    onView({.id = "view.foldAll", .menu = "View", .title = "Fold all functions", .order = 120},
           &CodeView::foldFunctions, true),
    onView({.id = "view.unfoldAll", .menu = "View", .title = "Unfold everything", .order = 121},
           &CodeView::foldFunctions, false),
    diffMode("view.plain", "IR alone", "Ctrl+1", DiffMode::After),
    diffMode("view.inline", "Diff in one column", "Ctrl+2", DiffMode::Inline),
    diffMode("view.split", "Diff side by side", "Ctrl+3", DiffMode::SideBySide),
    {.id = "view.wrap",
     .menu = "View",
     .title = "Wrap long lines",
     .shortcuts = "Alt+Z",
     .run = [](App &app) { app.state<Settings>().wrap ^= true; },
     .checked = [](App &app) { return app.state<Settings>().wrap; },
     .order = 122},
    {.id = "view.names",
     .menu = "View",
     .title = "Names from your file",
     .shortcuts = "Alt+N",
     .run = [](App &app) { app.state<Settings>().names ^= true; },
     .checked = [](App &app) { return app.state<Settings>().names; },
     .order = 123},
    {.id = "view.chips",
     .menu = "View",
     .title = "Fold long attributes and types",
     .shortcuts = "Alt+C",
     .run = [](App &app) { app.state<Settings>().chips ^= true; },
     .checked = [](App &app) { return app.state<Settings>().chips; },
     .order = 124},
    {.id = "file.saveIr",
     .menu = "File",
     .title = "Save this step's IR…",
     .run = saveIr,
     .order = 200}};

} // namespace
} // namespace tilescope::gui
