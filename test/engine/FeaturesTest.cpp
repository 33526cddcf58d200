// The engine's features, called as functions, with no worker and no socket.
#include "core/base/Registered.h"
#include "core/engine/Pipelines.h"
#include "core/engine/check/Checking.h"
#include "core/engine/inside/Inside.h"
#include "core/engine/serve/Handler.h"
#include "core/engine/trace/Tracing.h"
#include "test/support/Test.h"

#include "llvm/Demangle/Demangle.h"

#include <csignal>

using namespace tilescope;
using namespace tilescope::test;

namespace {

template <class Answer>
using Returning = llvm::Expected<Answer> (*)(Replay &, const PrintRequest &);
template <class Request>
using Reporting = llvm::Error (*)(Replay &, const CheckRequest &, Progress<Request>);

static_assert(std::is_constructible_v<Handler, Returning<PrintRequest::Answer>>);
static_assert(!std::is_constructible_v<Handler, Returning<uint32_t>>);
static_assert(std::is_constructible_v<Handler, Reporting<CheckRequest>>);
static_assert(!std::is_constructible_v<Handler, Reporting<PrintRequest>>);

struct Listener : Client {
  void announce(llvm::StringRef activity) override { activities.push_back(activity.str()); }
  std::string textOfStep(uint32_t step) override { return texts.at(step); }

  std::vector<std::string> activities, texts;
};

struct Opened {
  Opened(std::string text, llvm::StringRef pipeline) {
    engine.program.source = {"input.mlir", std::move(text)};
    engine.program.passes = unwrap(expandPipeline(pipeline, {}));
  }
  Replay &replay() { return unwrap(engine.replay()); }

  std::vector<Verdict> verdicts() {
    std::vector<Verdict> found;
    auto keep = [&](const CheckRequest::Answer &answer) {
      if (const auto *verdict = std::get_if<Verdict>(&answer))
        found.push_back(*verdict);
    };
    CheckRequest request;
    request.through = engine.program.passes.size();
    REQUIRE(llvm::toString(checkSteps(replay(), request, keep)).empty());
    return found;
  }

  Listener listener;
  Engine engine{listener};
};

std::string elementwise(const char *op) {
  return formatText(R"(func.func @f(%a: tensor<3x7xf32>, %b: tensor<3x7xf32>) -> tensor<3x7xf32> {{
  %c = {0} %a, %b : tensor<3x7xf32>
  return %c : tensor<3x7xf32>
})",
                    op);
}

std::string tooManyRows() { return readFile(sourcePath("test/cases/inside/too-many-rows.mlir")); }

} // namespace

TEST_CASE("features: why gives the reason of the pattern that declined") {
  Opened opened(tooManyRows(), "convert-vector-to-amx");
  std::vector<TriedOp> ops = unwrap(explainWhy(opened.replay(), {1}));
  REQUIRE(!ops.empty());
  CHECK(ops[0].op.name == "vector.contract");
  CHECK(ops[0].attempts.at(0).pattern == "ContractionToAMX");
  CHECK(ops[0].attempts.at(0).reason == "Invalid operand shape");
  CHECK_HOLDS(ops[0].unmet.at(0), "32 rows");
}

TEST_CASE("features: why forgets the history of another pipeline") {
  Opened opened(tooManyRows(), "convert-vector-to-amx");
  REQUIRE(!unwrap(explainWhy(opened.replay(), {1})).empty());
  opened.engine.program.passes = unwrap(expandPipeline("cse", {}));
  CHECK(unwrap(explainWhy(opened.replay(), {1})).empty());
}

TEST_CASE("features: two engines in one process keep their own histories") {
  Opened adding(elementwise("arith.addf"), "cse"), dividing(elementwise("arith.divf"), "cse");
  auto thirdOp = [](Opened &opened) { return unwrap(traceOrigins(opened.replay(), {1})).at(2).op; };
  CHECK(thirdOp(adding).name == "arith.addf");
  CHECK(thirdOp(dividing).name == "arith.divf");
  CHECK(thirdOp(adding).name == "arith.addf");
}

TEST_CASE("features: check finds a sound pipeline the same, and announces its passes") {
  Opened opened(elementwise("arith.subf"), "convert-elementwise-to-linalg");
  std::vector<Verdict> verdicts = opened.verdicts();
  REQUIRE(verdicts.size() == 2);
  CHECK(verdicts[1].kind == VerdictKind::Same);
  CHECK(llvm::is_contained(opened.listener.activities, "step 1 (convert-elementwise-to-linalg)"));
}

TEST_CASE("features: check names the wrong step among texts that the client supplies") {
  Opened opened("", "cse,cse");
  opened.engine.program.capabilities.clear();
  opened.listener.texts = {elementwise("arith.subf"), elementwise("arith.subf"),
                           elementwise("arith.addf")};
  std::vector<Verdict> verdicts = opened.verdicts();
  REQUIRE(verdicts.size() == 3);
  CHECK(verdicts[1].kind == VerdictKind::Same);
  CHECK(verdicts[2].kind == VerdictKind::Wrong);
}

TEST_CASE("features: a fault is found without harm to the caller") {
  Opened opened(readFile(sourcePath("test/cases/inside/dead-values-uncalled.mlir")),
                "remove-dead-values");
  // The crash of the forked copy is not for Catch2 to report.
  std::signal(SIGSEGV, SIG_DFL);
  CHECK_HOLDS(unwrap(findFault(opened.replay(), {1})).explanation, "null operand found");
  CHECK_HOLDS(unwrap(printStep(opened.replay(), {})), "scf.for");
}

TEST_CASE("features: each asks for its own capability, and says what would supply it") {
  Opened opened(tooManyRows(), "convert-vector-to-amx");
  opened.engine.program.capabilities = {Capability::Passes, Capability::Reasons};
  Replay &replay = opened.replay();
  CHECK(!unwrap(explainWhy(replay, {1})).empty());
  CHECK_HOLDS(errorOf(listChildren(replay, {1})), "Rewrites come from running a pass again");
  CHECK_HOLDS(errorOf(traceOrigins(replay, {1})), "Open the .mlir file itself");
}

static void checkIsLostAlone(const Hook &hook) {
  std::vector<Hook> hooks = Registered<Hook>::all();
  hooks.push_back(hook);
  std::vector<Hook> lost = findLostHooks(hooks);
  REQUIRE(lost.size() == 1);
  CHECK(lost[0].name == hook.name);
}

TEST_CASE("features: the probe passes each hook that libMLIR reaches, and no other") {
  CHECK(findLostHooks(Registered<Hook>::all()).empty());
  Hook absent{"_ZN4mlir14noSuchFunctionEv"}, notStoodInFor{"_ZN4mlir9Operation6removeEv"};
  checkIsLostAlone(absent);
  checkIsLostAlone(notStoodInFor);
}

TEST_CASE("features: the probe fails a stand-in for which libMLIR has no relocation") {
  checkIsLostAlone({"_ZN4mlir15OperationFolder9tryToFoldEPNS_9OperationEPbi"});
}

TEST_CASE("features: a lost hook stops those that need it, which name it, and no other") {
  Opened opened(elementwise("arith.subf"), "convert-elementwise-to-linalg");
  Replay &replay = opened.replay();
  REQUIRE(!Registered<Hook>::all().empty());
  for (const Hook &hook : Registered<Hook>::all()) {
    std::string function = llvm::demangle(hook.name);
    function.resize(function.find('('));
    INFO(function);
    replay.lostHooks = {hook};
    auto expect = [&](const std::string &error, std::vector<Sight> needless) {
      if (llvm::is_contained(needless, hook.sight))
        CHECK(error.empty());
      else
        CHECK_HOLDS(error, function);
    };
    using enum Sight;
    expect(errorOf(findFault(replay, {1})), {});
    expect(errorOf(printStep(replay, {StepRef{1, {1}}})), {Verifier});
    expect(errorOf(listChildren(replay, {1})), {Verifier, Replacements});
    expect(errorOf(explainWhy(replay, {1})), {Verifier, Replacements, Transforms, Drivers});
    CHECK(errorOf(printStep(replay, {StepRef{1}})).empty());
  }
}
