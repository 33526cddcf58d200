#include "core/text/lesson/Lesson.h"

#include "test/support/Test.h"

namespace tilescope::test {

/// Spans with `|` between, each with a letter for each of its styles.
static std::string spansOf(llvm::StringRef markdown) {
  std::string text;
  RichText blocks = unwrap(readMarkdown(markdown));
  for (const TextSpan &span : blocks.at(0).spans) {
    const SpanStyle &style = span.style;
    std::string letters = std::string(style.emphasis, 'e') + std::string(style.strong, 's') +
                          std::string(style.code, 'c') + std::string(style.matrix != 0, 'm') +
                          std::array{"", "_", "^"}[style.script];
    text += (text.empty() ? "" : "|") + (letters.empty() ? "" : letters + ":") + span.text;
  }
  return text;
}

TEST_CASE("lesson text: emphasis, code, lists and formulas") {
  CHECK(spansOf("a *b* **c** `d*e*`\nf") == "a |e:b| |s:c| |c:d*e*| f");
  CHECK(spansOf("$C_{ij} \\le 2^n-1$") == "em:C|e_:ij| ≤ 2|e^:n|−1");
  RichText text = unwrap(readMarkdown("3. one\n   - two\n4. three\n\n```c\nif (a)\n  b;\n```\n"));
  CHECK(plainText(text) == "3. one\n• two\n4. three\nif (a)\n  b;");
  CHECK(text[1].depth == 2);
  CHECK(text[3].kind == TextBlock::Code);
  CHECK(text[3].language == "c");
  CHECK_HOLDS(errorOf(readMarkdown("$\\tims$")), "no sign '\\tims'");
  CHECK_HOLDS(errorOf(readMarkdown("$a_{i$")), "not closed");
  CHECK_HOLDS(errorOf(readMarkdown("$e^{a_i}$")), "one level deep");
}

TEST_CASE("lesson text: prose that was not meant as Markdown stays as it is") {
  for (const char *prose :
       {"vector<[8]xf16> and <b>bold</b>", "outer_dims_perm = [1, 0] and sg_data",
        "A[i*n+k] * B[k*n+j], 2**k**2", "$HOME and $PATH", "B[k + 1, n] & more, &c;"})
    CHECK(spansOf(prose) == prose);
  CHECK(spansOf("    indented") == "indented");
}

TEST_CASE("lesson file: a page is complete, and takes only the frame from the one before") {
  std::string text = "title: T\nsample: a.mlir\npipeline: cse\nnext: b.lesson\n\n"
                     "# One\nstep: cse\nfigure: pack\nset: k=2\nzoom: 2\nnames: off\n\nText.\n"
                     "```sh\n# no page\n```\n"
                     "# Two\npane: why\n"
                     "# Three\nsample: c.mlir\n";
  Lesson lesson = unwrap(parseLesson(text, "dir/a.lesson"));
  REQUIRE(lesson.pages.size() == 3);
  CHECK(lesson.next == "dir/b.lesson");
  CHECK(plainText(lesson.pages[0].text) == "Text.\n# no page");
  const LessonPage &two = lesson.pages[1], &three = lesson.pages[2];
  CHECK(std::tuple(two.step, two.names, two.zoom, two.figure) == std::tuple("cse", false, 1, ""));
  CHECK(two.controls.empty());
  CHECK(std::tuple(three.sample, three.pipeline, three.step, three.pane) ==
        std::tuple("dir/c.mlir", "cse", "input", "why"));

  std::string windows = "\xEF\xBB\xBF";
  for (char character : text)
    windows += character == '\n' ? "\r\n" : std::string(1, character);
  CHECK(unwrap(parseLesson(windows, "dir/a.lesson")).pages == lesson.pages);
}

TEST_CASE("lesson file: a mistake is reported with its line") {
  auto mistakeIn = [](const std::string &page) {
    return errorOf(parseLesson("sample: a.mlir\n# One\n" + page, "x.lesson"));
  };
  CHECK_HOLDS(mistakeIn("stpe: 2"), "x.lesson:3: 'stpe' is not a setting");
  CHECK_HOLDS(mistakeIn("step: 1\nshow: both"), "x.lesson:4: show is one of all, pane, ir");
  CHECK_HOLDS(mistakeIn("pane: why\nset: k=1"), "x.lesson:4: 'set' needs 'pane: layout'");
  CHECK_HOLDS(mistakeIn("number: 4"), "'number' needs 'ask'");
  CHECK_HOLDS(mistakeIn("ask: So?\nnumber: 4\nclick: A"), "just one of");
  CHECK_HOLDS(mistakeIn("ask: So?\ngoal: misses < 9"), "needs 'cache'");
  CHECK_HOLDS(mistakeIn("ask: So?\ngoal: lacks pack"), "DIALECT.OP");
  CHECK_HOLDS(mistakeIn("time: Alone = none"), "a second 'time'");
  CHECK_HOLDS(mistakeIn("cache: 7"), "x.lesson:3: ");
  CHECK_HOLDS(mistakeIn("\n```\ncode\n# Two"), "x.lesson:2: a block of code");
  CHECK_HOLDS(mistakeIn(std::string(1 << 20, ' ')), "up to 1 MiB");
}

TEST_CASE("lesson exercise: a number is right only if all of it is") {
  NumberTask exact = unwrap(readNumberTask("1024"));
  for (const char *typed : {"1024", " 1,024 ", "1024.0", "2048/2", "1.024e3"})
    CHECK(judgeNumber(exact, typed).right);
  for (const char *typed : {"", "1023", "10,24", "1024x", "1024 or 5", "nan", "-1024", "1024/0"})
    CHECK(!judgeNumber(exact, typed).right);
  for (const char *typed : {"", "+", "e1", "0/0"})
    CHECK(!judgeNumber({0}, typed).right);
  NumberTask near = unwrap(readNumberTask("3.5 ± 0.1"));
  CHECK(judgeNumber(near, "3.6").right);
  CHECK(!judgeNumber(near, "3.61").right);
}

} // namespace tilescope::test
