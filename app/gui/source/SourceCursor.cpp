#include "app/gui/source/SourceCursor.h"

#include "app/gui/views/StepTree.h"

#include "llvm/Support/Path.h"

namespace tilescope::gui {

void SourceCursor::moveTo(Place next) {
  if (std::exchange(place, next) != next)
    ops.reset();
  ++moves;
}

void SourceCursor::startRun(const Run &run) {
  bool sameInput = shelf && shelf->input().name == run.trace().program.source.name;
  std::string shown = sameInput && place.file != &shelf->input() ? place.file->name : "";
  shelf.emplace(run);
  place = {&shelf->named(run, shown), sameInput ? place.line : 0};
  running = {};
  links = nullptr;
  seeking = false;
  ops.reset();
}

std::optional<uint32_t> SourceCursor::indexOf(const File &file) const {
  if (&file == &shelf->input())
    return SourceLinks::input;
  auto found = llvm::find(links->files, file.name);
  return found == links->files.end() ? std::nullopt
                                     : std::optional<uint32_t>(found - links->files.begin());
}

void SourceCursor::findRunningTransform(App &app) {
  const StepRef &step = app.selection().step;
  Place now;
  // A rewrite within a transform op belongs to that op.
  for (StepRef at{step.index, step.children}; !at.children.empty() && !now.file;
       at.children.pop_back())
    if (const Child *child = stepTree(app).childAt(at);
        child && child->kind == ChildKind::Transform && child->op.line)
      now = {&shelf->named(*app.run(), child->op.file), child->op.line};
  if (std::exchange(running, now) != now && now.file && now.file->text)
    moveTo(now);
}

void SourceCursor::followSelection(App &app) {
  llvm::ArrayRef<SourceLink> own = links->on(app.selection().line);
  std::optional<uint32_t> shown = indexOf(*place.file);
  if (shown && llvm::any_of(own, [&](auto &link) { return link.covers(*shown, place.line); }))
    return;
  Place best;
  for (const SourceLink &link : own) {
    const File &file = shelf->at(*app.run(), *links, link.file);
    if (file.text && (!best.file || (best.file == &shelf->input() && !prefersInput)))
      best = {&file, link.line};
  }
  moveTo(best.file ? best : Place{place.file, 0});
}

void SourceCursor::selectOpsOfPlace(App &app) {
  std::optional<uint32_t> file = indexOf(*place.file);
  uint32_t line = file ? mainOpFrom(*links, *file, place.line) : 0;
  bool isSelected = file && llvm::any_of(links->on(app.selection().line), [&](auto &link) {
                      return link.covers(*file, place.line);
                    });
  if (!isSelected)
    app.select(app.selection().step, line);
  seeking = false;
}

void SourceCursor::update(App &app) {
  Run &run = *app.run();
  // A log names its source only once it has been read.
  if (std::exchange(runId, run.id()) != run.id() ||
      shelf->input().name != run.trace().program.source.name)
    startRun(run);
  findRunningTransform(app);
  const Selection &selection = app.selection();
  std::shared_ptr<const SourceLinks> now = app.state<NameCache>().at(run, selection.step).links;
  bool newLinks = std::exchange(links, now) != now;
  if (newLinks)
    ops.reset();
  if (!links)
    return;

  bool newStep = followed.first != selection.step || newLinks;
  bool newLine = followed.second != selection.line;
  if (seeking)
    selectOpsOfPlace(app);
  else if (selection.line && (running.file ? newLine && !newStep : newLine || newStep))
    followSelection(app);
  followed = {selection.step, selection.line};
  if (!place.file->text)
    if (std::vector<const File *> readable = files(app); !readable.empty())
      moveTo({readable.front(), 0});
  if (!ops) {
    std::optional<uint32_t> file = indexOf(*place.file);
    ops = file ? opsFrom(*links, *file, place.line) : std::vector<uint32_t>();
  }
}

void SourceCursor::choose(App &app, Place next) {
  moveTo(next);
  seeking = true;
  update(app);
}

void SourceCursor::turnTo(App &app, const File &file) {
  prefersInput = &file == &shelf->input();
  Place next{&file, running.file == &file ? running.line : 0};
  if (links && !next.line)
    for (const SourceLink &link : llvm::reverse(links->on(app.selection().line)))
      if (link.file == indexOf(file))
        next.line = link.line;
  moveTo(next);
}

std::vector<const SourceShelf::File *> SourceCursor::files(App &app) {
  // Each may cost a look at the disk.
  constexpr size_t mostNamed = 64;
  const Run &run = *app.run();
  std::vector<const File *> all{&shelf->input()};
  for (const std::string &script : shelf->scripts(run))
    all.push_back(&shelf->named(run, script));
  if (links)
    for (const std::string &name : llvm::ArrayRef(links->files).drop_front().take_front(mostNamed))
      all.push_back(&shelf->named(run, name));
  all.push_back(place.file);
  std::vector<const File *> readable;
  for (const File *file : all)
    if (file->text && !llvm::is_contained(readable, file))
      readable.push_back(file);
  return readable;
}

const SourceShelf::File &SourceCursor::fileCalled(App &app, llvm::StringRef name, uint32_t line) {
  for (const File *file : files(app))
    if (file->title() == name)
      return *file;
  if (links)
    for (const SourceLink &link : links->links)
      if (link.file != SourceLinks::input && link.line == line &&
          llvm::sys::path::filename(links->files[link.file]) == name)
        return shelf->at(*app.run(), *links, link.file);
  return shelf->named(*app.run(), name);
}

std::vector<uint32_t> SourceCursor::relatedLines(App &app) {
  constexpr uint32_t longestOp = 200;
  std::vector<uint32_t> lines;
  if (links)
    for (const SourceLink &link : links->on(app.selection().line))
      if (link.file == indexOf(*place.file))
        for (uint32_t more = 0; more <= std::min(link.lastLine - link.line, longestOp); ++more)
          lines.push_back(link.line + more);
  llvm::sort(lines);
  return lines;
}

} // namespace tilescope::gui
