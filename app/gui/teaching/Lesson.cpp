#include "app/gui/teaching/Lesson.h"

#include "core/base/Error.h"
#include "core/base/Installation.h"
#include "core/model/Layout.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>

namespace tilescope::gui {

/// The settings that stand before the first page are kept in `page` too, and carry on from there.
static llvm::Error applySetting(Lesson &lesson, LessonPage &page, llvm::StringRef line,
                                const std::filesystem::path &folder) {
  auto [key, rest] = line.split(':');
  llvm::StringRef value = rest.trim();
  const std::pair<llvm::StringRef, std::string &> texts[] = {
      {"title", lesson.title}, {"summary", lesson.summary}, {"pipeline", page.pipeline},
      {"step", page.step},     {"select", page.select},     {"pane", page.pane},
      {"offer", page.offer}};
  for (const auto &[name, field] : texts)
    if (name == key) {
      field = value;
      return llvm::Error::success();
    }
  if (key == "sample") {
    page.sample = folder / value.str();
    return llvm::Error::success();
  }
  if (key == "element") {
    page.element = parseIndices(value).value_or(Indices());
    return page.element.empty() ? makeError("element takes indices such as 3,17, not '{0}'", value)
                                : llvm::Error::success();
  }
  if (key == "skip")
    return value.getAsInteger(10, page.skip) ? makeError("skip takes a number, not '{0}'", value)
                                             : llvm::Error::success();
  return makeError("'{0}' is not a setting; an empty line goes before a page's text", key);
}

llvm::Expected<Lesson> readLesson(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return makeError("cannot read the lesson {0}: {1}", path, file.getError().message());
  llvm::StringRef text = (*file)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  std::filesystem::path folder = std::filesystem::path(path).parent_path();

  Lesson lesson;
  LessonPage head;
  bool inSettings = true;
  size_t number = 0;
  for (llvm::StringRef raw : llvm::split(text, '\n')) {
    ++number;
    llvm::StringRef line = raw.trim();
    LessonPage &page = lesson.pages.empty() ? head : lesson.pages.back();
    if (line.consume_front("# ")) {
      lesson.pages.push_back(
          {.title = line.str(), .sample = page.sample, .pipeline = page.pipeline});
      inSettings = true;
    } else if (line.empty()) {
      inSettings = lesson.pages.empty();
      page.text += page.text.empty() || page.text.ends_with('\n') ? "" : "\n";
    } else if (!inSettings) {
      page.text += (page.text.empty() || page.text.ends_with('\n') ? "" : " ") + line.str();
    } else if (llvm::Error error = applySetting(lesson, page, line, folder)) {
      return makeError("{0}:{1}: {2}", path, number, llvm::toString(std::move(error)));
    }
  }
  if (lesson.pages.empty() || lesson.pages.front().sample.empty())
    return makeError("{0}: a lesson needs a 'sample:' line and a page that starts with '# '", path);
  return lesson;
}

std::vector<std::string> bundledFiles(llvm::StringRef suffix) {
  std::vector<std::string> paths;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(dataPath("samples"), error), end;
       entry != end && !error; entry.increment(error))
    if (entry->path().ends_with(suffix))
      paths.push_back(entry->path());
  llvm::sort(paths);
  return paths;
}

} // namespace tilescope::gui
