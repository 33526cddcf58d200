#include "core/base/Error.h"
#include "core/protocol/TraceJson.h"
#include "test/support/Test.h"

using namespace tilescope;

namespace {

struct Marked {
  int plainOne = 1, renamed = 2, secret = 3, alsoSecret = 4;
  SourcePosition place{"a\xff", 5, 6};
  std::vector<std::optional<double>> last{0.5, std::nullopt, NAN};
  // clang-format off
  TILESCOPE_FIELDS(plainOne, NO_JSON (secret,
                   alsoSecret ), JSON_AS(renamed,other_key),JSON_INLINE( place ), last)
  // clang-format on
};

void checkJson(const llvm::json::Value &actual, llvm::StringRef expected) {
  CHECK(formatText("{0}", actual) == formatText("{0}", test::unwrap(llvm::json::parse(expected))));
}

} // namespace

TEST_CASE("json: keys come from the field list") {
  checkJson(toJson(Marked()), R"({"plain_one": 1, "other_key": 2, "file": "a\ufffd", "line": 5,
                                  "column": 6, "last": [0.5, null, null]})");
  checkJson(jsonFields(OpMention{"a.b", 3}, {{"line", 4}, {"step", StepRef{2, {7}}}}),
            R"({"op": "a.b", "line": 4, "step": "2.7"})");
}

TEST_CASE("json: the program of a trace has the keys of format 1, and no others") {
  Trace trace{{{"a.mlir", "text"}, {{{"func.func"}, "cse", "x=1"}}, {"znver4", 256, 3}, {true}},
              {"cse", "by -p", {"a note"}, "main"}};
  const char *stored = R"({"source": "a.mlir", "cpu": "znver4", "svl": 256, "threads": 3,
      "passes": [{"anchors": ["func.func"], "name": "cse", "options": "x=1"}], "replayable": true,
      "allow_unregistered": true, "pipeline": "cse", "chosen": "by -p", "entry": "main"})";
  checkJson(programFields(trace), stored);
  Trace back;
  readProgramFields(*parseStoredObject(stored), back);
  checkJson(programFields(back), stored);
}

TEST_CASE("json: a trace cannot grant itself trust or name plugins") {
  Trace trace;
  readProgramFields(*parseStoredObject(R"({"trust": 2, "pass_plugins": ["a.so"], "threads": "x",
                                           "dialect_plugins": ["b.so"]})"),
                    trace);
  CHECK(trace.program.trust == Trust::Nobody);
  CHECK(trace.program.dialects == Dialects());
  CHECK(trace.program.target == Target());
}

TEST_CASE("json: every key of a step in format 1 is read and written") {
  const char *stored = R"({"name": "cse", "status": "timeout", "changed": true, "ops": 12,
      "seconds": 0.25, "output": "said", "stitched": true, "diagnostics": [
      {"severity": "warning", "message": "m", "file": "a.mlir", "line": 3, "column": 9,
       "excerpt": "e", "notes": ["n"], "expected": true, "needs_trust": false}]})";
  checkJson(toJson(readStepFields(*parseStoredObject(stored))), stored);
}
