#include "viz/course/CoursePages.h"

#include "core/base/Error.h"
#include "core/model/Profile.h"
#include "viz/course/CourseParts.h"
#include "viz/export/Export.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

namespace tilescope::viz {
namespace {

/// A file's name as the value of an attribute, where `#` or `:` would mean something else.
std::string addressOf(llvm::StringRef file) {
  std::string address;
  for (const char &byte : file)
    if (llvm::isAlnum(byte) || llvm::StringRef("._-").contains(byte))
      address += byte;
    else
      address += '%' + llvm::toHex(llvm::StringRef(&byte, 1));
  return address;
}

class LessonWriter {
public:
  LessonWriter(const ExhibitedLesson &shown, const Neighbours &neighbours)
      : shown(shown), lesson(shown.lesson), neighbours(neighbours) {}

  std::string write() && {
    writeHeader();
    out << "<main>\n";
    for (size_t index = 0; index < lesson.pages.size(); ++index)
      writePage(index);
    out << "</main>\n";
    writeFooter();
    return page.finish(lesson.title, lessonAssets());
  }

private:
  void writeHeader() {
    out << "<header>";
    if (neighbours.hasIndex)
      out << "<a href=" << indexFile << ">Lessons</a><span class=muted>/</span>";
    page.element("h1", lesson.title);
    out << "<button id=theme aria-label='Light or dark'>◐</button></header>\n";
  }

  void writeFooter() {
    out << "<footer><button id=back>Back</button><nav>";
    for (auto [index, each] : llvm::enumerate(lesson.pages))
      out << formatText("<a href='#page-{0}' title='{1}' aria-label='{0}. {1}'></a>", index + 1,
                        escapeMarkup(each.title));
    out << "</nav><button id=forward class=primary>Next</button>";
    if (neighbours.next)
      out << "<a id=onward class='button primary' hidden href='" << addressOf(neighbours.next->file)
          << "' title='" << escapeMarkup(neighbours.next->title) << "'>Next lesson</a>";
    out << "</footer>\n";
  }

  void writeFolded(llvm::StringRef label, const Exhibits &exhibits, const RichText &after = {}) {
    out << "<details class=folded>";
    page.element("summary class=button", label);
    writeExhibits(page, exhibits);
    writeRichText(page, after);
    out << "</details>";
  }

  void writeFeedback(const Exercise &exercise) {
    out << "<p class=remark role=status></p><div class=hint hidden>";
    writeRichText(page, exercise.hint);
    out << "</div><div class=because hidden>";
    writeRichText(page, exercise.because);
    out << "</div>";
  }

  void writeNumberField(const NumberTask &task) {
    out << formatText("<form data-answer={0} data-reach={1}>", llvm::format("%.17g", task.answer),
                      llvm::format("%.17g", reachOf(task)))
        << "<input placeholder='A number' aria-label='Your answer' autocomplete=off>"
           "<button>Answer</button></form>";
  }

  /// A browser runs no pass, so the reader thinks it through and then compares.
  void writeGoals(size_t index, const GoalTask &task) {
    const PageExhibits &exhibits = shown.pages[index];
    const Exercise &exercise = *lesson.pages[index].exercise;
    for (const Goal &goal : task.goals)
      page.element("p class=goal", describe(goal));
    out << "<p class=aside>A browser runs no passes. Work it out here, or have it checked with ";
    page.element("code", formatText("tilescope --lesson {0} --page {1}", shown.name, index + 1));
    out << "</p>";
    if (!exercise.hint.empty())
      writeFolded("A hint", {}, exercise.hint);
    if (!exhibits.solution.empty()) {
      out << "<button class=solve aria-pressed=false>Show a solution</button>"
             "<div class=because hidden>";
      writeRichText(page, exercise.because);
      out << "</div>";
    }
  }

  void writeExercise(size_t index, const Exercise &exercise) {
    out << "<div class='exercise prose'>";
    writeRichText(page, exercise.question);
    if (const auto *task = std::get_if<NumberTask>(&exercise.task))
      writeNumberField(*task);
    if (const auto *task = std::get_if<GoalTask>(&exercise.task))
      writeGoals(index, *task);
    else
      writeFeedback(exercise);
    out << "</div>";
  }

  void writePage(size_t index) {
    const LessonPage &text = lesson.pages[index];
    const PageExhibits &exhibits = shown.pages[index];
    out << "<section hidden><div class=words><div class=prose>";
    page.element("p class=count", formatText("{0} of {1}", index + 1, lesson.pages.size()));
    page.element("h2", text.title);
    writeRichText(page, text.text);
    out << "</div>";
    if (text.exercise)
      writeExercise(index, *text.exercise);
    out << "</div><div class=stage><div class=given>";
    if (!exhibits.offerLabel.empty())
      writeFolded(exhibits.offerLabel, exhibits.offered);
    writeExhibits(page, exhibits.start);
    writeExhibits(page, exhibits.shown,
                  text.exercise ? std::get_if<ClickTask>(&text.exercise->task) : nullptr);
    out << "</div><div class=solved hidden>";
    writeExhibits(page, exhibits.solution);
    out << "</div></div></section>\n";
  }

  const ExhibitedLesson &shown;
  const Lesson &lesson;
  const Neighbours &neighbours;
  WebPage page;
  llvm::raw_ostream &out = page.out();
};

} // namespace

std::string lessonPage(const ExhibitedLesson &lesson, const Neighbours &neighbours) {
  return LessonWriter(lesson, neighbours).write();
}

std::string indexPage(llvm::ArrayRef<SiteEntry> lessons) {
  WebPage page;
  page.out() << "<main class=index><p class=count>Tilescope</p><h1>Lessons</h1><ol>";
  for (auto [index, entry] : llvm::enumerate(lessons)) {
    page.out() << "<li><a href='" << addressOf(entry.file) << "'><b>" << index + 1 << "</b>";
    page.element("h2", entry.title);
    page.element("p", entry.summary);
    page.element("small", countOf(entry.pages, "page"));
    page.out() << "</a>\n";
  }
  page.out() << "</ol></main>";
  return page.finish("Lessons", indexAssets());
}

} // namespace tilescope::viz
