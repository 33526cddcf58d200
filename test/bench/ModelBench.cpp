// Whole models: their weights, their reasons and their speed.
#include "core/base/Stopwatch.h"
#include "core/session/Session.h"
#include "core/session/queries/Reasons.h"
#include "test/bench/Bench.h"
#include "test/bench/Measures.h"
#include "test/tools/Pipelines.h"
#include "test/tools/Screen.h"
#include "test/tools/WeightedModel.h"

namespace tilescope {
namespace {

using namespace test;

llvm::Error measureWeights() {
  Scratch scratch;
  std::string file = scratch.write("model.mlir", weightedModel(64, 2048, WeightForm::Hex));
  Words bare{"mlir-opt", file, std::string("--pass-pipeline=") + modelPipeline, "-o", "/dev/null"};
  std::vector<std::pair<std::string, Words>> jobs{
      {"steps", {"tilescope", "steps", file, "-p", modelPipeline}},
      {"record", {"tilescope", "record", file, "-p", modelPipeline, "-o", scratch.path("trace")}}};
  std::optional<Screen> screen;
  if (Screen::available())
    jobs.emplace_back("the window", screen.emplace().onDisplay(
                                        {findProgram("tilescope"), file, "-p", modelPipeline,
                                         "--step", "last", "--screenshot", scratch.path("a.png")}));
  double bareMemory = peakMemory(bare, "VmRSS:");
  for (const auto &job : jobs) {
    Row row{job.first + " with 1 GiB of weights", "mlir-opt, bare", {}, {}, 1 / 2.0};
    if (llvm::Error error =
            interleave(row, 1, [&] { return timed(job.second); }, [&] { return timed(bare); }))
      return error;
    printRow(row);
    printRow({"  its peak memory",
              row.peer,
              {{peakMemory(job.second, "VmRSS:")}},
              {{bareMemory}},
              1 / 2.0,
              "MB"});
  }
  return llvm::Error::success();
}

llvm::Error measureResNet() {
  std::optional<std::string> file = publicCorpus("models/resnet-50-linalg.mlir");
  if (!file) {
    llvm::errs() << "resnet: skipped, since TILESCOPE_PUBLIC_CORPUS is not set\n";
    return llvm::Error::success();
  }
  auto timeOf = [&](const char *command) {
    return [&, command] { return timed({"tilescope", command, *file, "-p", "host"}); };
  };
  Row why{"why on ResNet-50", "our steps", {}, {}, 1 / 1.5};
  if (llvm::Error error = interleave(why, 3, timeOf("why"), timeOf("steps")))
    return error;
  printRow(why);

  Row first{"Why's first answer in the open run", "stepping it", {}, {}, 1 / 1.5};
  for (int round = 0; round < 3; ++round) {
    Session session;
    Stopwatch stepping;
    if (llvm::Error error = session.open({.path = *file, .pipeline = "host", .interactive = true}))
      return error;
    Run &opened = *session.run();
    opened.waitUntil([&] { return opened.feed().done(); });
    first.theirs.values.push_back(stepping.seconds());
    Stopwatch asking;
    if (llvm::Error error =
            opened.answerTo(whyRequest(opened.trace(), opened.trace().lastGoodStep())).takeError())
      return error;
    first.ours.values.push_back(asking.seconds());
  }
  printRow(first);

  Row speed{"ResNet-50 under host", "its work at the peak", {}, {}, 0.75};
  for (int round = 0; round < 3; ++round) {
    Result result =
        run({"tilescope", "run", *file, "-p", "host", "-e", "predict", "--bench", "--json"});
    llvm::json::Value answer = result.json();
    auto number = [&](llvm::StringRef key) {
      return answer.getAsObject() ? answer.getAsObject()->getNumber(key).value_or(0) : 0;
    };
    if (result.status != 0 || number("peak_gflops") == 0)
      return makeError("ResNet-50 has no speed: {0}", result.err);
    speed.ours.values.push_back(number("seconds"));
    speed.theirs.values.push_back(number("seconds") * number("gflops") / number("peak_gflops"));
  }
  printRow(speed);
  return llvm::Error::success();
}

Registered<Benchmark> weights({"weights", measureWeights}), resNet({"resnet", measureResNet});

} // namespace
} // namespace tilescope
