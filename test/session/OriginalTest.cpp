#include "core/session/Original.h"

#include "core/session/queries/Findings.h"
#include "core/session/queries/Verdicts.h"
#include "test/cli/Findings.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

/// The label of step 0 of an edit of the current run, which the edit replaces.
static std::string labelOfEdit(Session &session, const std::string &text) {
  Run &edit = traced(session, {.path = "a.mlir",
                               .text = text,
                               .against = originalOf(session.run()->trace()),
                               .pipeline = "none"});
  CheckReport report(edit.await(checkRequest(edit, {})).answers, edit.trace(), true);
  return verdictMark(report, edit.trace(), 0).value().label;
}

TEST_CASE("findings: an edit, and an edit of that, are held to the first input") {
  std::string log = run({"mlir-opt", "--cse", "--mlir-print-ir-after-all"}, difference).err;
  for (const OpenOptions &options :
       {OpenOptions{.path = "a.mlir", .text = difference, .pipeline = "cse"},
        {.path = "a.mlir",
         .text = swapped + "// -----\n" + difference,
         .pipeline = "cse",
         .chunk = 2},
        {.path = "a.log", .text = log}}) {
    Session session;
    traced(session, options);
    CHECK(labelOfEdit(session, swapped) == "wrong");
    CHECK(labelOfEdit(session, swapped) == "wrong");
    CHECK(labelOfEdit(session, difference) == "same");
    CHECK(!traced(session, {.path = "b.mlir", .text = swapped, .pipeline = "cse"}).trace().against);
  }
}

TEST_CASE("findings: an input that does not parse is no original") {
  Session session;
  traced(session, {.path = "a.mlir", .text = "func.func @f(", .pipeline = "none"});
  CHECK(labelOfEdit(session, swapped) == "reference");
}
