#include "core/session/queries/Lessons.h"

#include "core/session/queries/Goals.h"
#include "core/session/queries/Race.h"
#include "test/support/Test.h"
#include "viz/lesson/PagePicture.h"

namespace tilescope::test {

static LessonPage pageOn(llvm::StringRef sample, llvm::StringRef settings) {
  std::string text = formatText("sample: course/{0}\n# Page\n{1}", sample, settings);
  return unwrap(parseLesson(text, sourcePath("samples/x.lesson"))).pages.front();
}

/// A tick or a cross for each goal, once the reader has made those changes.
static std::string marksFor(LessonPage page, std::vector<std::string> changes) {
  Session session;
  REQUIRE(!session.open(optionsOf(page)));
  session.run()->waitUntil([&] { return session.run()->feed().done(); });
  auto &task = std::get<GoalTask>(page.exercise->task);
  task.solution = std::move(changes);
  REQUIRE(!session.open(
      attemptOptions(task, *session.run(), unwrap(solutionOf(task, *session.run())))));
  std::optional<GoalReport> report;
  session.run()->waitUntil([&] { return (report = judgeGoals(*session.run(), page)).has_value(); });
  std::string marks;
  for (const GoalReport::Row &row : report->rows)
    marks += row.met ? "+" : "-";
  return marks;
}

TEST_CASE("lesson goals: fewer misses count only with the same results") {
  LessonPage page =
      pageOn("loops.mlir", "pipeline: none\ncache: 128,8,16\nask: ?\nedit: ir\ngoal: misses < 400");
  CHECK(marksFor(page, {}) == "-+");
  CHECK(marksFor(page, {"%k = => %t =", "%j = => %k =", "%t = => %j ="}) == "++");
  CHECK(marksFor(page, {"%i = 0 to 8 => %i = 0 to 1"}) == "+-");
  CHECK(marksFor(page, {"%B[%k, %j] => %B[%j, %k]"}) == "+-");
  CHECK(marksFor(page, {"func.func => func.func @main() { return } func.func"}).front() == '-');
  CHECK(marksFor(page, {"@matmul => @other", "%i = 0 to 8 => %i = 0 to 1"}).back() == '-');
  CHECK(marksFor(page, {"return => retrun"}) == "-");
}

TEST_CASE("lesson goals: an op counts only as an op, after passes that all ran and were right") {
  LessonPage page = pageOn("exponentials.mlir", "pipeline: cse\nask: ?\ngoal: has linalg.pack");
  CHECK(marksFor(page, {"linalg-block-pack-matmul{block-factors=4,4,3}"}) == "++");
  CHECK(marksFor(page, {"linalg-block-pack-matmul{block-factors=4,4,4}"}) == "+-");
  CHECK(marksFor(page, {"linalg-block-pack-matmul{block-factors=4,4,3}", "no-such-pass"}) == "-");
  CHECK(marksFor(page, {"none"}) == "-+");

  page = pageOn("matmul.mlir", "pipeline: none\nask: ?\nedit: ir\ngoal: has linalg.pack\n"
                               "goal: lacks linalg.matmul\ngoal: has func.return");
  CHECK(marksFor(page, {"{ => attributes {a = \"linalg.pack\"} { // linalg.pack"}) == "--++");
}

TEST_CASE("lesson race: only a right result has a speed, and a loss is called one") {
  Race race(pageOn("exponentials.mlir",
                   "time: Plain = none\ntime: Unknown = no-such-pass\n"
                   "time: Wrong = linalg-block-pack-matmul{block-factors=4,4,4}"),
            {});
  race.finish();
  CHECK(race.laps()[0].seconds > 0);
  CHECK_HOLDS(race.laps()[1].problem, "no-such-pass");
  CHECK(!race.laps()[2].seconds);
  CHECK_HOLDS(race.laps()[2].problem, "the input's results");
  CHECK(viz::gainText(race.laps()).empty());

  CHECK(viz::gainText({{"a", 3}, {"b", 2}}) == "“b” is 1.5× as fast as “a”");
  CHECK(viz::gainText({{"a", 2}, {"b", 3}}) == "“b” takes 1.5× as long as “a”");
  CHECK(viz::gainText({{"a", 1.02}, {"b", 1}}) == "“b” is about as fast as “a”");
}

TEST_CASE("lesson command: a page that names what does not exist is an error") {
  Scratch scratch;
  std::string text = "sample: " + sourcePath("samples/course/matmul.mlir") + "\npipeline: cse\n";
  const std::pair<const char *, const char *> mistakes[] = {
      {"select: no.op", "no line of step 0 holds 'no.op'"},
      {"figure: dpas", "has no figure 'dpas'; it has pack"},
      {"set: colour=3", "has no control 'colour'"},
      {"controls: colour", "has no control 'colour'"},
      {"element: 8,0", "not an element of shape 8x8"},
      {"offer: run.away", "no command 'run.away'"},
      {"start: file.quit", "begins with 'run.'"},
      {"ask: ?\nclick: Z[0, 0]", "no tooltip in the picture begins with 'Z[0, 0]'"},
      {"time: a = none\ntime: b = cze", "cze"},
      {"ask: ?\ngoal: has linalg.matmul", "hold before the reader has done anything"},
      {"ask: ?\ngoal: has scf.for\nsolution: cse", "misses 'Has scf.for'"},
      {"pane: traffic\ndepth: 1\nturn: 8", "turn is from 0 to 7"},
      {"step: canonicalize", "canonicalize"},
      {"pane: nowhere", "no tab 'nowhere'"},
      {"pane: why\nsample: gone.mlir", "gone.mlir"}};
  for (auto [settings, error] : mistakes)
    text += formatText("# Page\n{0}\n", settings);
  Result result = run({"tilescope", "lesson", scratch.write("x.lesson", text), "--run", "--json"});
  CHECK(result.status == 2);
  llvm::json::Value json = unwrap(llvm::json::parse(result.out));
  for (auto [mistake, page] : llvm::zip_equal(mistakes, *json.getAsObject()->getArray("pages"))) {
    llvm::StringRef problem = *page.getAsObject()->getString("problem");
    CHECK_HOLDS(problem, "x.lesson:");
    CHECK_HOLDS(problem, mistake.second);
  }
}

TEST_CASE("lesson command: the course fits its samples, and its solutions solve it") {
  std::vector<std::string> paths = filesBelow(sourcePath("samples"), ".lesson");
  for (auto [index, path] : llvm::enumerate(paths)) {
    Result result = run({"tilescope", "lesson", lessonName(path), "--run"});
    INFO(path << "\n" << result.err);
    CHECK(result.status == 0);
    Lesson lesson = unwrap(readLesson(path));
    CHECK(lesson.next == (index + 1 < paths.size() ? paths[index + 1] : ""));
    CHECK(lesson.pages.back().title.starts_with("Recap"));
  }
}

} // namespace tilescope::test
