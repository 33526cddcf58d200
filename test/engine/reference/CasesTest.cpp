// Runs the programs in the `.cases` files beside this one.
//
// A case starts with `// CASE: title`, and is the body of `@main` unless it defines that function.
// `{{A|B}}` makes it two programs, the first with A and its twin with B. Each `// GIVES: text`
// holds a part of what a program prints, or of why it stops. A printed number that is in doubt has
// the kind of doubt in front of it.
#include "test/engine/reference/Harness.h"
#include "test/support/Test.h"

#include "llvm/Support/Regex.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

std::string variant(std::string text, bool twin) {
  llvm::Regex choice(R"(\{\{([^|]*)\|([^}|]*)\}\})");
  while (choice.match(text))
    text = choice.sub(twin ? "\\2" : "\\1", text);
  if (llvm::StringRef(text).contains("@main"))
    return text;
  std::string constants;
  for (int value = 0; value < 10; ++value)
    constants += formatText("%c{0} = arith.constant {0} : index %i{0} = arith.constant {0} : i32 "
                            "%f{0} = arith.constant {0}.0 : f32 ",
                            value);
  return "func.func @main() { " + constants + text + "\nreturn }";
}

std::string outcome(const Execution &execution) {
  if (!execution.finished()) {
    const char *endings[]{"", "not run", "broke", "timed out", "undefined"};
    return formatText("{0}: {1}", endings[static_cast<int>(execution.ending)],
                      llvm::Regex(" \\(line [0-9]+\\)").sub("", execution.problem));
  }
  std::string text = execution.printed;
  for (const PrintedNumber &number : llvm::reverse(execution.interpretation->numbers)) {
    const char *doubts[]{"", "", "unstable ", "undefined ", "poison "};
    text.insert(number.offset, doubts[static_cast<int>(number.certainty)]);
  }
  return "prints " + llvm::join(llvm::split(llvm::StringRef(text).trim(), '\n'), " ") + ".";
}

void runCases(llvm::StringRef file) {
  std::string text = readFile(sourcePath("test/engine/reference/" + file.str()));
  llvm::SmallVector<llvm::StringRef> cases;
  llvm::StringRef(text).split(cases, "// CASE: ");
  REQUIRE(cases.size() > 1);
  for (llvm::StringRef each : llvm::drop_begin(cases)) {
    auto [title, body] = each.split('\n');
    llvm::SmallVector<llvm::StringRef> wanted;
    body.split(wanted, "// GIVES: ");
    DYNAMIC_SECTION(title.str()) {
      REQUIRE(wanted.size() == (body.contains("{{") ? 3 : 2));
      for (size_t index = 1; index < wanted.size(); ++index) {
        mlir::OwningOpRef<mlir::ModuleOp> module = parse(variant(body.str(), index == 2));
        constexpr int64_t fuel = 50'000'000;
        Execution execution =
            interpret(*module, signatureOf(*module, "main"), {}, {.margins = true}, fuel);
        INFO("wanted: " << wanted[index].split('\n').first.str());
        CHECK_HOLDS(outcome(execution), wanted[index].split('\n').first);
      }
    }
  }
}

} // namespace

TEST_CASE("reference: knows poison and undefined values") { runCases("values.cases"); }
TEST_CASE("reference: knows bounds and the lives of buffers") { runCases("memory.cases"); }
TEST_CASE("reference: knows races") { runCases("races.cases"); }
TEST_CASE("reference: gives ops that have no stock lowering their meaning") {
  runCases("forms.cases");
}
TEST_CASE("reference: ends what would take too long or too much memory") {
  runCases("limits.cases");
}
