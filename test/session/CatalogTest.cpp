#include "core/protocol/requests/CatalogRequest.h"
#include "core/session/Session.h"
#include "test/support/Test.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("catalog: passes come with their descriptions, options and defaults") {
  Session session;
  REQUIRE(!llvm::errorToBool(session.open(
      {.path = "a.mlir", .text = "module {}", .pipeline = "llvm-use-default-visibility"})));
  std::vector<PassEntry> passes = unwrap(session.run()->answerTo(CatalogRequest{}));
  CHECK(passes.size() > 300);
  auto canonicalize = std::ranges::find(passes, "canonicalize", &PassEntry::name);
  REQUIRE(canonicalize != passes.end());
  CHECK(canonicalize->description == "Canonicalize operations");
  CHECK(
      std::ranges::find(canonicalize->options, "max-iterations", &PassOption::name)->defaultValue ==
      "10");
  CHECK(std::ranges::find(canonicalize->options, "region-simplify", &PassOption::name)
            ->choices.size() == 3);
  auto host = std::ranges::find(passes, "host", &PassEntry::name);
  REQUIRE(host != passes.end());
  CHECK(host->isPipeline);
}

TEST_CASE(
    "session: a changed pipeline takes over the steps that it shares, and ends as mlir-opt does") {
  std::string file = sourcePath("test/cases/inside/two-functions.mlir");
  Session session;
  auto traced = [&](const std::string &pipeline) {
    REQUIRE(!llvm::errorToBool(
        session.open({.path = file, .pipeline = pipeline, .interactive = true})));
    session.run()->waitUntil([&] { return session.run()->feed().done(); });
    const Trace &trace = session.run()->trace();
    CHECK(trace.steps.back().ir->text().str() ==
          run({"mlir-opt", file, "--pass-pipeline=builtin.module(" + pipeline + ")"}).out);
    return trace;
  };
  Trace first = traced("canonicalize,symbol-dce,sccp"),
        second = traced("canonicalize,symbol-dce,cse");
  CHECK(second.steps[2].ir == first.steps[2].ir);
  CHECK(second.steps[3].changed);
  CHECK(traced("canonicalize").steps[1].ir == first.steps[1].ir);
  // More dialects bring more canonicalization patterns, so nothing can be taken over.
  CHECK(traced("canonicalize,convert-func-to-llvm").steps[1].ir != first.steps[1].ir);
}
