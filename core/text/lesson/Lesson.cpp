#include "core/text/lesson/Lesson.h"

#include "core/base/Error.h"
#include "core/model/Layout.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>

namespace tilescope {
namespace {

using llvm::Error;
using llvm::StringRef;

constexpr size_t mostBytes = 1 << 20;

/// A page as its lines give it.
struct Draft {
  LessonPage page;
  std::string text;
  Exercise exercise;
  ClickTask click;
  NumberTask number;
  GoalTask goal;

  bool has(StringRef setting) const { return page.settingLines.contains(setting.str()); }
};

template <class Number>
Error readNumber(StringRef key, StringRef value, Number &number) {
  if (uint32_t read = 0; !value.getAsInteger(10, read)) {
    number = read;
    return Error::success();
  }
  return makeError("{0} takes a number, not '{1}'", key, value);
}

template <class Choice>
Error readChoice(StringRef key, StringRef value, llvm::ArrayRef<StringRef> words, Choice &choice) {
  if (!llvm::is_contained(words, value))
    return makeError("{0} is one of {1}, not '{2}'", key, llvm::join(words, ", "), value);
  choice = static_cast<Choice>(llvm::find(words, value) - words.begin());
  return Error::success();
}

std::vector<std::string> wordsOf(StringRef text) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return {words.begin(), words.end()};
}

class Parser {
public:
  explicit Parser(const std::string &path) : lesson{.path = path} { draft.page.file = path; }

  Error takeLine(StringRef raw, uint32_t number) {
    StringRef line = raw.trim();
    if (fence.empty() && line.consume_front("# "))
      return startPage(line.trim(), number);
    if (!inSettings) {
      followFence(line);
      draft.text += raw.rtrim('\r').str() + "\n";
      return Error::success();
    }
    if (line.empty()) {
      inSettings = !inPage();
      return Error::success();
    }
    auto [key, value] = line.split(':');
    draft.page.settingLines[key.str()] = number;
    return draft.page.blame(key, takeSetting(key, value.trim()));
  }

  llvm::Expected<Lesson> finish() {
    if (!fence.empty())
      return draft.page.blame("", makeError("a block of code on this page is not closed"));
    if (Error error = endPage())
      return error;
    if (lesson.pages.empty() || lesson.pages.front().sample.empty())
      return makeError("{0}: a lesson needs a 'sample:' line and a page that starts with '# '",
                       lesson.path);
    return std::move(lesson);
  }

private:
  bool inPage() const { return draft.page.line != 0; }

  /// Within a block of code, `# ` starts no page.
  void followFence(StringRef line) {
    StringRef run = line.take_while([&](char c) { return c == line.front(); });
    if (!run.starts_with("```") && !run.starts_with("~~~"))
      return;
    if (fence.empty() && !line.substr(run.size()).contains('`'))
      fence = run;
    else if (run == line && run.starts_with(fence))
      fence = {};
  }

  std::string besideLesson(StringRef name) const {
    return std::filesystem::path(lesson.path).parent_path() / name.str();
  }

  Error startPage(StringRef title, uint32_t number) {
    PageFrame frame = draft.page;
    if (Error error = endPage())
      return error;
    draft = {};
    static_cast<PageFrame &>(draft.page) = std::move(frame);
    draft.page.title = title;
    draft.page.file = lesson.path;
    draft.page.line = number;
    inSettings = true;
    return Error::success();
  }

  Error takeSetting(StringRef key, StringRef value) {
    LessonPage &page = draft.page;
    const std::pair<StringRef, std::string &> texts[] = {
        {"title", lesson.title}, {"summary", lesson.summary},   {"pipeline", page.pipeline},
        {"select", page.select}, {"figure", page.figure},       {"offer", page.offer},
        {"start", page.start},   {"click", draft.click.element}};
    for (const auto &[name, field] : texts)
      if (name == key) {
        field = value;
        return Error::success();
      }
    if (key == "next") {
      lesson.next = besideLesson(value);
    } else if (key == "sample") {
      if (std::exchange(page.sample, besideLesson(value)) != besideLesson(value) &&
          !draft.has("step"))
        page.step = "input";
    } else if (key == "step" || key == "pane") {
      if (!value.empty())
        (key == "step" ? page.step : page.pane) = value;
    } else if (key == "set") {
      page.controls.push_back(value.str());
    } else if (key == "controls") {
      page.offeredControls = wordsOf(value == "none" ? "" : value);
    } else if (key == "solution") {
      draft.goal.solution.push_back(value.str());
    } else {
      return takeCheckedSetting(key, value);
    }
    return Error::success();
  }

  Error takeCheckedSetting(StringRef key, StringRef value) {
    LessonPage &page = draft.page;
    if (key == "skip" || key == "quote")
      return readNumber(key, value, key == "skip" ? page.skip : page.quote);
    if (key == "depth" || key == "turn")
      return readNumber(key, value, key == "depth" ? page.depth : page.turn);
    if (key == "names" || key == "diff")
      return readChoice(key, value, {"off", "on"}, key == "names" ? page.names : page.diff);
    if (key == "show")
      return readChoice(key, value, {"all", "pane", "ir"}, page.show);
    if (key == "element") {
      page.element = parseIndices(value).value_or(Indices());
      return page.element.empty()
                 ? makeError("element takes indices such as 3,17, not '{0}'", value)
                 : Error::success();
    }
    if (key == "zoom") {
      page.zoom = readAnswer(value).value_or(0);
      return page.zoom < 1 ? makeError("zoom takes a number from 1 up, not '{0}'", value)
                           : Error::success();
    }
    if (key == "cache") {
      page.caches = wordsOf(value);
      return page.caches.empty() ? Error::success() : readCaches(page.caches).takeError();
    }
    if (key == "time") {
      auto [label, pipeline] = value.split(" = ");
      page.race.push_back({label.trim().str(), pipeline.trim().str()});
      return pipeline.empty() ? makeError("time takes LABEL = PIPELINE, not '{0}'", value)
                              : Error::success();
    }
    return takeExerciseSetting(key, value);
  }

  Error takeExerciseSetting(StringRef key, StringRef value) {
    if (key == "ask")
      return readMarkdown(value).moveInto(draft.exercise.question);
    if (key == "hint")
      return readMarkdown(value).moveInto(draft.exercise.hint);
    if (key == "because")
      return readMarkdown(value).moveInto(draft.exercise.because);
    if (key == "grid")
      return readNumber(key, value, draft.click.grid);
    if (key == "number")
      return readNumberTask(value).moveInto(draft.number);
    if (key == "edit")
      return readChoice(key, value, {"pipeline", "ir"}, draft.goal.subject);
    if (key == "goal")
      return readGoal(value).moveInto(draft.goal.goals.emplace_back());
    return makeError("'{0}' is not a setting; an empty line goes before a page's text", key);
  }

  /// A setting that would do nothing is a mistake.
  Error checkCompany() const {
    const LessonPage &page = draft.page;
    auto countsMisses = [](const Goal &goal) { return goal.kind == Goal::MissesBelow; };
    bool hasFigure = page.pane == "layout" && page.show != PageFrame::Ir && page.race.empty();
    int tasks = draft.has("click") + draft.has("number") + draft.has("goal");
    struct Need {
      std::vector<StringRef> settings;
      bool met;
      const char *what;
    };
    const Need needs[] = {
        {{"figure", "set", "controls", "zoom", "click"}, hasFigure, "'pane: layout' in sight"},
        {{"turn"}, page.pane == "traffic", "'pane: traffic'"},
        {{"depth"}, draft.has("turn"), "'turn'"},
        {{"quote"}, !page.select.empty(), "'select'"},
        {{"time"}, page.race.size() > 1, "a second 'time' to compare with"},
        {{"click", "number", "goal", "hint", "because"}, draft.has("ask"), "'ask'"},
        {{"ask"}, tasks == 1, "just one of 'click', 'number' and 'goal'"},
        {{"grid"}, draft.has("click"), "'click'"},
        {{"edit", "solution"}, draft.has("goal"), "'goal'"},
        {{"goal"},
         !page.caches.empty() || llvm::none_of(draft.goal.goals, countsMisses),
         "'cache' to count misses, so that it is the same on every machine"}};
    for (const Need &need : needs)
      for (StringRef setting : need.settings)
        if (draft.has(setting) && !need.met)
          return page.blame(setting, makeError("'{0}' needs {1}", setting, need.what));
    return Error::success();
  }

  Error endPage() {
    if (!inPage())
      return Error::success();
    LessonPage &page = draft.page;
    if (Error error = checkCompany())
      return error;
    if (Error error = readMarkdown(draft.text).moveInto(page.text))
      return page.blame("", std::move(error));
    if (draft.has("goal")) {
      std::erase(draft.goal.goals, Goal{Goal::SameResults});
      draft.goal.goals.push_back({Goal::SameResults});
      draft.exercise.task = draft.goal;
    } else if (draft.has("number")) {
      draft.exercise.task = draft.number;
    } else {
      draft.exercise.task = draft.click;
    }
    if (draft.has("ask"))
      page.exercise = draft.exercise;
    lesson.pages.push_back(std::move(page));
    return Error::success();
  }

  Lesson lesson;
  Draft draft;
  bool inSettings = true;
  /// What opened the block of code that the text is in, or empty.
  StringRef fence;
};

} // namespace

Error LessonPage::blame(StringRef setting, Error error) const {
  if (!error)
    return error;
  auto own = settingLines.find(setting.str());
  return makeError("{0}:{1}: {2}", file, own == settingLines.end() ? line : own->second,
                   llvm::toString(std::move(error)));
}

llvm::Expected<Lesson> parseLesson(StringRef text, const std::string &path) {
  if (text.size() > mostBytes)
    return makeError("{0}: a lesson may have up to {1} MiB", path, mostBytes >> 20);
  text.consume_front("\xEF\xBB\xBF");
  Parser parser(path);
  uint32_t number = 0;
  for (StringRef line : llvm::split(text, '\n'))
    if (Error error = parser.takeLine(line, ++number))
      return error;
  return parser.finish();
}

llvm::Expected<Lesson> readLesson(const std::string &path) {
  // It may be saved again while it is read.
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false,
                                          /*IsVolatile=*/true);
  if (!file)
    return makeError("cannot read the lesson {0}: {1}", path, file.getError().message());
  return parseLesson((*file)->getBuffer(), path);
}

} // namespace tilescope
