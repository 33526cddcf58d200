#include "app/gui/shell/Settings.h"

#include "core/base/Error.h"
#include "core/base/WriteWhole.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <array>

namespace tilescope::gui {
namespace {

struct Number {
  const char *key;
  double Settings::*field;
  double least, most;
};

constexpr Number numbers[] = {{"width", &Settings::width, 320, 16000},
                              {"height", &Settings::height, 200, 16000},
                              {"timeline_width", &Settings::timelineWidth, 0, 2000},
                              {"problems_dragged_to", &Settings::problemsHeight, 0, 2000},
                              {"pane_share", &Settings::paneShare, 0, 1},
                              {"pane_share_when_split", &Settings::paneShareWhenSplit, 0, 1},
                              {"pane_share_when_paired", &Settings::paneShareWhenPaired, 0, 1},
                              {"zoom", &Settings::zoom, 0.5, 3}};
constexpr std::array diffModeNames{"after", "inline", "side-by-side"};

/// Empty where the user has no configuration folder.
std::string settingsPath() {
  llvm::SmallString<128> folder;
  return llvm::sys::path::user_config_directory(folder)
             ? (folder + "/tilescope/settings.json").str()
             : "";
}

} // namespace

Settings loadSettings() {
  Settings settings;
  auto file = llvm::MemoryBuffer::getFile(settingsPath());
  llvm::json::Value parsed =
      llvm::expectedToOptional(llvm::json::parse(file ? (*file)->getBuffer() : ""))
          .value_or(nullptr);
  const llvm::json::Object *stored = parsed.getAsObject();
  if (!stored)
    return settings;
  for (const Number &number : numbers)
    if (auto value = stored->getNumber(number.key); value >= number.least && value <= number.most)
      settings.*number.field = *value;
  settings.dark = stored->getString("theme") != "light";
  settings.wrap = stored->getBoolean("wrap").value_or(settings.wrap);
  settings.names = stored->getBoolean("names").value_or(settings.names);
  settings.chips = stored->getBoolean("chips").value_or(settings.chips);
  settings.pane = stored->getString("pane").value_or(settings.pane).str();
  for (auto [mode, name] : llvm::enumerate(diffModeNames))
    if (stored->getString("diff") == name)
      settings.diffMode = static_cast<DiffMode>(mode);
  if (const llvm::json::Array *recent = stored->getArray("recent"))
    for (const llvm::json::Value &path : *recent)
      if (path.getAsString())
        settings.recent.push_back(path.getAsString()->str());
  return settings;
}

llvm::Error saveSettings(const Settings &settings) {
  std::string path = settingsPath();
  if (path.empty())
    return llvm::Error::success();
  llvm::json::Array recent;
  for (const std::string &each : settings.recent)
    if (llvm::json::isUTF8(each))
      recent.push_back(each);
  llvm::json::Object stored{{"theme", settings.dark ? "dark" : "light"},
                            {"wrap", settings.wrap},
                            {"names", settings.names},
                            {"chips", settings.chips},
                            {"pane", settings.pane},
                            {"diff", diffModeNames[static_cast<size_t>(settings.diffMode)]},
                            {"recent", std::move(recent)}};
  for (const Number &number : numbers)
    stored[number.key] = settings.*number.field;
  if (std::error_code error = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)))
    return llvm::createFileError(path, error);
  return writeWhole(path, formatText("{0:2}\n", llvm::json::Value(std::move(stored))));
}

} // namespace tilescope::gui
