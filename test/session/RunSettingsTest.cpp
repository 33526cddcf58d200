#include "core/session/queries/RunSettings.h"

#include "core/session/queries/Sweeps.h"
#include "test/session/Opened.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("queries: every request that runs code carries the same choices") {
  Session session;
  Run &run = traced(session, {.path = sourcePath("samples/matmul_bf16.mlir"),
                              .pipeline = "host",
                              .through = "1",
                              .timeoutSeconds = 77,
                              .entry = "fromTheRun"});
  RunSettings settings{{.inputs = {"iota", "3"}, .seed = 41}, {0.5, 0.25}, {128, 1024}, false};
  ExecuteRequest execute = executeRequest(run, settings, {1}, {.compare = true});
  CheckRequest check = checkRequest(run, settings);
  InspectRequest inspect = inspectRequest(run, settings, {1}, "%3", 9, 2);
  SweepRequest sweep = unwrap(sweepRequest(run, settings, sweepSpaceOf(run), {{"6x64"}}));
  for (const ExecutionSettings &each :
       {execute.settings, check.settings, inspect.settings, sweep.settings}) {
    CHECK(each.entry == "fromTheRun");
    CHECK(each.timeoutSeconds == 77);
    CHECK(each.seed == 41);
    CHECK(each.inputs == settings.execution.inputs);
  }
  for (const ToleranceChoice &each : {execute.tolerance, check.tolerance, sweep.check.tolerance})
    CHECK((each.relative == 0.5 && each.absolute == 0.25));
  CHECK((execute.compare && !execute.bench));
  CHECK((check.through == 1 && !check.narrow && check.lengths == settings.vectorLengths));
  CHECK((inspect.value == "%3" && inspect.printedLine == 9 && inspect.visit == 2));
  CHECK(sweep.candidates.size() == 2);

  settings.execution.entry = "chosen";
  CHECK(checkRequest(run, settings).settings.entry == "chosen");
}

TEST_CASE("queries: settings are tidied, and those that cannot be used are refused") {
  Scratch scratch;
  std::string library = scratch.write("a.so", "");
  RunSettings settings{
      {.inputs = {"", "iota", "", ""}, .sharedLibraries = {"m, " + library + ","}}};
  CHECK(llvm::toString(settings.settle()).empty());
  CHECK(settings.execution.inputs == std::vector<std::string>{"", "iota"});
  CHECK(settings.execution.sharedLibraries == std::vector<std::string>{"m", library});

  settings.execution.sharedLibraries = {scratch.path("absent.so")};
  CHECK_HOLDS(llvm::toString(settings.settle()), "there is no shared library");
  for (double figure : {-1.0, HUGE_VAL, std::nan("")})
    CHECK_HOLDS(llvm::toString(RunSettings{.tolerance = {.absolute = figure}}.settle()),
                "a tolerance cannot be");
}
