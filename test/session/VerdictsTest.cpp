#include "core/session/queries/Verdicts.h"

#include "core/session/queries/RunSettings.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// The answers of a real check that finds three steps right, for a test to spoil.
struct Checked {
  Session session;
  Run &run = traced(session, {.path = "a.mlir", .text = doubling, .pipeline = "cse,canonicalize"});
  Reply<CheckRequest::Answer> reply = run.await(checkRequest(run, {}));

  Verdict &verdict(uint32_t step) {
    for (CheckRequest::Answer &answer : reply.answers)
      if (auto *each = std::get_if<Verdict>(&answer); each && each->step.index == step)
        return *each;
    throw std::out_of_range("no such verdict");
  }
  CheckReport report() const { return {reply.answers, run.trace(), true}; }
  Mark mark(uint32_t step) const { return verdictMark(report(), run.trace(), step).value(); }
  Conclusion conclusion() const { return conclusionOf(report(), reply, run.trace()); }
};

} // namespace

TEST_CASE_METHOD(Checked, "queries: the input is the reference, and only others are the same") {
  CHECK(mark(0).label == "reference");
  CHECK((mark(2).label == "same" && mark(2).tone == Tone::Good));
  CHECK(conclusion().tone == Tone::Good);
  CHECK(problemsOf(report()).empty());
  CHECK(!verdictMark(report(), run.trace(), 3));
}

TEST_CASE_METHOD(Checked, "queries: a hazard withholds green, and is listed once") {
  verdict(1).hazards = verdict(2).hazards = {{"a race", 4}};
  CHECK((mark(2).label == "hazard" && mark(2).tone == Tone::Warning));
  CHECK(conclusion().tone == Tone::Warning);
  std::vector<Problem> problems = problemsOf(report());
  REQUIRE(problems.size() == 1);
  CHECK((problems[0].step.index == 1 && problems[0].message == "Line 4: a race"));
}

TEST_CASE_METHOD(Checked,
                 "queries: a check that stopped vouches for nothing, but keeps a finding") {
  reply.outcome = Cancelled{};
  CHECK(conclusion().tone == Tone::Warning);
  REQUIRE(conclusion().lines.size() == 1);
  CHECK_HOLDS(conclusion().lines[0], "The check stopped");

  verdict(2).kind = VerdictKind::Wrong;
  verdict(2).entry = "second";
  CHECK(conclusion().tone == Tone::Bad);
  CHECK_HOLDS(conclusion().lines[0], "The first wrong step is 2");
  CHECK(problemsOf(report()).at(0).step.index == 2);
  CHECK(entryOfFinding(report(), 0) == "second");
}

TEST_CASE("queries: the first dump of a log without its input is not the same as anything") {
  Scratch scratch;
  std::string log =
      run({"mlir-opt", "--cse", "--canonicalize", "--mlir-print-ir-after-all"}, doubling).err;
  Session session;
  Run &opened = traced(session, {.path = scratch.write("a.log", log)});
  auto labelAt = [&](uint32_t step) {
    ExecuteRequest request = executeRequest(opened, {}, {step}, {.compare = true});
    return executionMark(unwrap(opened.answerTo(request)), opened.trace(), {step}).label;
  };
  CHECK(labelAt(1) == "not compared");
  CHECK(labelAt(2) == "same as the first dump on this data");
}
