#include "app/cli/Command.h"
#include "app/cli/OutputFile.h"
#include "app/cli/Terminal.h"
#include "app/cli/course/LessonExhibitor.h"
#include "core/session/queries/Lessons.h"
#include "viz/course/CoursePages.h"

#include "llvm/Support/FileSystem.h"

namespace tilescope {
namespace {

class SiteCommand : public Command {
  void declare(Flags &flags) override {
    flags.option(
        "LESSON", names,
        "The .lesson files, or bundled ones' names, in order. By default all bundled ones");
    flags.option("-o,--output", folder, "The folder to write, which is made if need be",
                 /*required=*/true);
    permission.declare(flags);
    flags.flag("--json", json, "Print JSON");
  }

  llvm::Error readLessons() {
    for (const std::string &name : names.empty() ? bundledFiles(".lesson") : names) {
      llvm::Expected<Lesson> lesson = findLesson(name);
      if (!lesson)
        return lesson.takeError();
      std::string file = lessonName(lesson->path) + ".html";
      // Some servers and disks do not tell capitals from small letters.
      auto isTaken = [&](llvm::StringRef other) { return other.equals_insensitive(file); };
      if (isTaken(viz::indexFile) || std::ranges::any_of(entries, isTaken, &viz::SiteEntry::file))
        return makeError("{0} would be written as {1}, which another page has; rename it", name,
                         file);
      entries.push_back({file, lesson->title, lesson->summary, lesson->pages.size()});
      lessons.push_back(std::move(*lesson));
    }
    return llvm::Error::success();
  }

  viz::Neighbours neighboursOf(const Lesson &lesson) const {
    for (auto [other, entry] : llvm::zip(lessons, entries))
      if (llvm::sys::fs::equivalent(other.path, lesson.next))
        return {true, entry};
    return {true};
  }

  llvm::Expected<ExitStatus> execute() override {
    if (folder == "-")
      return makeError("a site is several files, so -o names a folder");
    if (llvm::Error error = readLessons())
      return error;
    if (std::error_code error = llvm::sys::fs::create_directories(folder))
      return makeError("cannot make the folder {0}: {1}", folder, error.message());
    // A mistake in any lesson leaves the folder as it was.
    LessonExhibitor exhibitor({.timeoutSeconds = 300}, permission);
    std::vector<std::pair<std::string, std::string>> pages;
    for (auto [lesson, entry] : llvm::zip(lessons, entries)) {
      llvm::Expected<viz::ExhibitedLesson> shown = exhibitor.exhibit(lesson);
      if (!shown)
        return shown.takeError();
      pages.emplace_back(entry.file, viz::lessonPage(*shown, neighboursOf(lesson)));
    }
    pages.emplace_back(viz::indexFile, viz::indexPage(entries));

    std::vector<std::string> paths;
    for (const auto &[file, html] : pages) {
      paths.push_back(llvm::StringRef(folder).rtrim('/').str() + "/" + file);
      if (llvm::Error error = writeOutput(paths.back(), html, exhibitor.filesRead()))
        return error;
      if (!json)
        llvm::outs() << paths.back() << '\n';
    }
    if (json)
      printJson(jsonObject({{"paths", paths}}));
    return ExitStatus::Clean;
  }

  std::vector<std::string> names;
  std::string folder;
  RunPermission permission;
  bool json = false;
  std::vector<Lesson> lessons;
  std::vector<viz::SiteEntry> entries;
};

CommandRegistration<SiteCommand> registration("site", "Write lessons as web pages, with an index");

} // namespace
} // namespace tilescope
