#include "app/gui/widgets/FileDialog.h"

#include "app/gui/Extensions.h"
#include "app/gui/shell/OpenFiles.h"
#include "app/gui/widgets/Widgets.h"
#include "core/base/WriteWhole.h"
#include "core/protocol/TraceFile.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cmath>
#include <filesystem>

namespace tilescope::gui {
namespace {

namespace fs = llvm::sys::fs;

struct FileDialog {
  void browse(llvm::StringRef path);
  /// What `typed` names, as an absolute path.
  std::string typedPath() const;
  void accept(App &app, const std::string &path);
  void drawEntries(App &app);
  void drawButtons(App &app);

  FileRequest request;
  bool open = false, wantsFocus = false;
  std::string folder, typed, problem;
  /// A file that the user has been told exists.
  std::string replacing;
  /// Folders first, and with a slash at their end.
  std::vector<std::string> entries;
};

void FileDialog::browse(llvm::StringRef path) {
  folder = path;
  entries.clear();
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end && !error;
       entry.increment(error)) {
    llvm::StringRef name = llvm::sys::path::filename(entry->path());
    if (!name.starts_with("."))
      entries.push_back(name.str() + (fs::is_directory(entry->path()) ? "/" : ""));
  }
  std::ranges::sort(entries, {},
                    [](llvm::StringRef name) { return std::pair(!name.ends_with("/"), name); });
  if (folder != "/")
    entries.insert(entries.begin(), "../");
  problem = error ? formatText("Cannot list {0}: {1}", folder, error.message()) : "";
  wantsFocus = true;
}

std::string FileDialog::typedPath() const {
  llvm::SmallString<256> expanded;
  fs::expand_tilde(typed, expanded);
  return (std::filesystem::path(folder) / expanded.c_str()).lexically_normal();
}

void FileDialog::accept(App &app, const std::string &path) {
  wantsFocus = true;
  if (!request.saveAs && !fs::exists(path)) {
    problem = "There is no " + path;
  } else if (request.saveAs && llvm::errorToBool(checkNotAnInput(path, openFiles(app)))) {
    problem = "That file is an input, which is never written over. Choose another name.";
  } else if (request.saveAs && fs::exists(path) && replacing != path) {
    replacing = path;
    problem = path + " exists. Replace it?";
  } else {
    open = false;
    app.later([&app, chosen = request.chosen, path] { app.report(chosen(path)); });
  }
}

void FileDialog::drawEntries(App &app) {
  std::vector<llvm::StringRef> shown;
  for (llvm::StringRef name : entries)
    if (request.saveAs || name == "../" || name.contains_insensitive(typed))
      shown.push_back(name);
  float height = std::round(px(26));
  std::string chosen;
  ImGui::BeginChild("entries", {0, -2 * ImGui::GetFrameHeightWithSpacing() - px(26)}, true);
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
  ImGuiListClipper clipper;
  clipper.Begin(shown.size(), height);
  while (clipper.Step())
    for (llvm::StringRef name : llvm::ArrayRef(shown).slice(
             clipper.DisplayStart, clipper.DisplayEnd - clipper.DisplayStart)) {
      if (listRow(name, name == typed, height))
        chosen = name;
      paintText(ImGui::GetItemRectMin() + px(8, 5), name,
                name.ends_with("/") ? theme().accent : theme().text);
    }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  if (chosen.empty())
    return;
  std::string name = std::exchange(typed, chosen);
  if (chosen.back() == '/') {
    browse(typedPath());
    typed = request.saveAs ? name : "";
  } else if (!request.saveAs) {
    accept(app, typedPath());
  }
}

void FileDialog::drawButtons(App &app) {
  if (std::exchange(wantsFocus, false))
    ImGui::SetKeyboardFocusHere();
  textField("file name", request.saveAs ? "A name" : "A name or a path", typed);
  bool entered = ImGui::IsItemDeactivated() && keyPressed("Enter");
  label(problem, theme().warning, Font::Small);
  probe("file problem", problem);
  // A second Enter must not replace a file.
  bool replaces = !replacing.empty() && replacing == typedPath();
  llvm::StringRef verb = replaces ? "Replace" : request.saveAs ? "Save" : "Open";
  if (!request.folders)
    ImGui::Dummy({0, 0});
  else if (button("Open this folder"))
    accept(app, folder);
  alignRight(buttonWidth("Cancel") + buttonWidth(verb) + ImGui::GetStyle().ItemSpacing.x);
  open &= !button("Cancel");
  ImGui::SameLine();
  if (!button(verb, Look::Primary, !typed.empty()) && (!entered || replaces))
    return;
  if (fs::is_directory(typedPath())) {
    browse(typedPath());
    typed = request.saveAs.value_or("");
  } else {
    accept(app, typedPath());
  }
}

Registered<Overlay> overlay({[](App &app) {
  auto &dialog = app.state<FileDialog>();
  if (dialog.request.title.empty() ||
      !beginDialog(dialog.request.title.c_str(), dialog.open, {640, 520}))
    return;
  paragraph(dialog.folder, theme().muted);
  dialog.drawEntries(app);
  dialog.drawButtons(app);
  endDialog();
}});

} // namespace

void chooseFile(App &app, FileRequest request) {
  auto &dialog = app.state<FileDialog>();
  if (dialog.folder.empty()) {
    llvm::SmallString<256> start;
    dialog.folder = fs::current_path(start) ? "/" : start.str();
  }
  dialog.browse(std::string(dialog.folder));
  dialog.typed = request.saveAs.value_or("");
  dialog.replacing.clear();
  dialog.request = std::move(request);
  dialog.open = true;
}

void saveFile(App &app, std::string title, std::string name, std::string bytes,
              std::function<void()> saved) {
  auto write = [&app, bytes = std::move(bytes),
                saved = std::move(saved)](const std::string &path) -> llvm::Error {
    if (llvm::Error error = writeWhole(path, readyToSave(bytes)->getBuffer()))
      return error;
    app.notify("Saved " + path);
    if (saved)
      saved();
    return llvm::Error::success();
  };
  chooseFile(app, {std::move(title), std::move(name), false, std::move(write)});
}

} // namespace tilescope::gui
