#include "core/session/queries/SavedCheck.h"

#include "core/protocol/TraceFile.h"
#include "core/session/queries/Keeping.h"
#include "core/session/queries/SavedInputs.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// The file that NumPy writes for an i32 scalar.
std::string npyOf(char value) {
  std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (), }";
  header.resize(117, ' ');
  return "\x93NUMPY" + std::string{1, 0, 118, 0} + header + "\n" + std::string{value, 0, 0, 0};
}

size_t greenIn(const RecalledCheck &recalled) {
  return (recalled.conclusion.tone == Tone::Good) +
         llvm::count_if(recalled.marks,
                        [](const auto &mark) { return mark && mark->tone == Tone::Good; });
}

} // namespace

TEST_CASE("saved check: it is green only for the IR, data and machine that it was made on") {
  Scratch scratch;
  std::string file = scratch.write("a.mlir", doubling), data = scratch.write("seven", npyOf(7));
  std::string saved = scratch.path("a.trace");
  REQUIRE(run({"tilescope", "check", file, "-p", "cse,canonicalize", "--input", data, "-o", saved})
              .status == 0);
  Session session;
  Run &opened = traced(session, {.path = saved});
  llvm::json::Value check = keptIn(opened.trace(), checkKey);
  RunSettings settings{.execution = {.inputs = {scratch.write("moved.npy", npyOf(7))}}};
  Provenance here = provenanceOf(opened, settings);
  auto recall = [&](const Trace &trace, const Provenance &now) {
    std::optional<RecalledCheck> recalled = recallCheck(check, trace, now);
    REQUIRE(recalled);
    return *recalled;
  };

  RecalledCheck same = recall(opened.trace(), here);
  CHECK(same.difference.empty());
  CHECK(same.marks[2]->label == "was same");
  CHECK(greenIn(same) == 3);

  scratch.write("moved.npy", npyOf(8));
  RunSettings loose = settings;
  loose.tolerance.absolute = 1;
  Provenance elsewhere = here, weaker = here, newer = here;
  elsewhere.machine = "another CPU";
  weaker.features = "fewer";
  newer.build = "tilescope 9";
  for (const Provenance &now :
       {provenanceOf(opened, settings), provenanceOf(opened, loose), elsewhere, weaker, newer}) {
    RecalledCheck other = recall(opened.trace(), now);
    CHECK(greenIn(other) == 0);
    CHECK_HOLDS(other.conclusion.lines.front(), "Check again");
    CHECK_HOLDS(other.marks[2]->explanation, other.difference);
  }

  Trace changed = opened.trace(), longer = opened.trace();
  changed.steps[2].ir = changed.steps[0].ir;
  longer.steps.push_back(longer.steps.back());
  CHECK(!recall(changed, here).marks[2]);
  CHECK(recall(changed, here).conclusion.tone != Tone::Good);
  CHECK(!recall(longer, here).marks[3]);
  CHECK(recall(longer, here).conclusion.tone != Tone::Good);

  Run &heldToAnother = traced(session, {.path = saved, .against = Source{"b.mlir", doubling}});
  CHECK(!recallCheck(check, heldToAnother.trace(), provenanceOf(heldToAnother, settings)));
}

TEST_CASE("saved check: a trace holds the files of its data, and names no library") {
  Scratch scratch;
  Session session;
  Trace trace = traced(session, {.path = "a.mlir", .text = doubling, .pipeline = "cse"}).trace();
  keepInputs(trace, {.execution = {.inputs = {scratch.write("x.npy", npyOf(5)), "iota"},
                                   .seed = UINT64_MAX,
                                   .sharedLibraries = {"libm.so.6"}}});
  Trace read = unwrap(readTrace(llvm::MemoryBuffer::getMemBufferCopy(TraceWriter().finish(trace))));
  RunSettings settings = readInputs(keptIn(read, inputsKey));
  CHECK(settings.execution.seed == UINT64_MAX);
  CHECK(settings.execution.sharedLibraries.empty());
  CHECK(settings.execution.inputs.back() == "iota");
  CHECK(read.kept[settings.execution.inputs.front()] == npyOf(5));

  read.kept[settings.execution.inputs.front()] = npyOf(6);
  CHECK_HOLDS(llvm::toString(unpackData(read, settings)), "damaged");
}

TEST_CASE("saved check: what a trace keeps outlasts record, and its loss is named") {
  Scratch scratch;
  Session session;
  Trace trace = traced(session, {.path = "a.mlir", .text = doubling, .pipeline = "cse"}).trace();
  keep(trace, "a later feature", llvm::json::Array{1, 2});
  std::string bytes = TraceWriter().finish(trace), copy = scratch.path("b.trace");
  REQUIRE(run({"tilescope", "record", scratch.write("a.trace", bytes), "-p", "sccp", "-o", copy})
              .status == 0);
  CHECK(traced(session, {.path = copy}).trace().kept == trace.kept);

  bytes[bytes.find("a later feature")] = 'A';
  Result damaged = run({"tilescope", "steps", scratch.write("c.trace", bytes)});
  CHECK_HOLDS(damaged.err, "some of its notes, inputs or results are missing");
  CHECK_HOLDS(damaged.out, "cse");
}
