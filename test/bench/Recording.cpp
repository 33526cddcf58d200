// What it costs to keep every step, to look inside one, and to read another tool's log.
#include "core/protocol/requests/InsideRequest.h"
#include "core/session/Session.h"
#include "test/bench/Bench.h"
#include "test/bench/LargeLog.h"
#include "test/bench/Measures.h"
#include "test/tools/Pipelines.h"
#include "test/tools/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <filesystem>

namespace tilescope {
namespace {

using namespace test;

double megabytesOf(const std::vector<std::string> &files) {
  double total = 0;
  for (const std::string &file : files)
    total += std::filesystem::file_size(file) / 1e6;
  return total;
}

llvm::Error measureRecording(const std::string &name, const std::string &file) {
  Scratch scratch;
  std::string trace = scratch.path("trace"), tree = scratch.path("tree");
  Words record{"tilescope", "record", file, "-p", modelPipeline, "-o", trace};
  Words bare{"mlir-opt", file, std::string("--pass-pipeline=") + modelPipeline, "-o",
             scratch.path("out")},
      dumping = bare;
  llvm::append_range(dumping,
                     Words{"--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=" + tree});

  Row againstDumps{"record " + name, "mlir-opt, tree dir", {}, {}, 2},
      againstBare{"record " + name, "mlir-opt, bare", {}, {}, 1 / 1.2};
  if (llvm::Error error = interleave(
          againstDumps, 3, [&] { return timed(record); }, [&] { return timed(dumping); }))
    return error;
  if (llvm::Error error =
          interleave(againstBare, 3, [&] { return timed(record); }, [&] { return timed(bare); }))
    return error;
  if (run({"tilescope", "show", trace}).out != readFile(scratch.path("out")))
    return makeError("the last step of {0} is not what mlir-opt gives", name);
  printRow(againstDumps);
  printRow(againstBare);
  printRow({"  its disk space",
            "mlir-opt, tree dir",
            {{megabytesOf({trace})}},
            {{megabytesOf(filesBelow(tree))}},
            10,
            "MB"});
  printRow({"  its peak memory",
            "mlir-opt, bare",
            {{peakMemory(record, "VmHWM:")}},
            {{peakMemory(bare, "VmHWM:")}},
            1 / 3.0,
            "MB"});
  return llvm::Error::success();
}

llvm::Error measureAllRecordings() {
  Scratch scratch;
  if (llvm::Error error =
          measureRecording("400 functions", scratch.write("400.mlir", generatedModule(400))))
    return error;
  if (std::optional<std::string> models = publicCorpus("models"))
    for (const std::string &file : filesBelow(*models))
      if (llvm::Error error = measureRecording(llvm::sys::path::stem(file).str(), file))
        return error;
  return llvm::Error::success();
}

/// Opens a file as the window does, and waits for its last step.
llvm::Expected<double> secondsToTrace(Session &session, const std::string &file,
                                      const std::string &pipeline) {
  bool opened = false;
  double seconds = secondsOf([&] {
    opened =
        !llvm::errorToBool(session.open({.path = file, .pipeline = pipeline, .interactive = true}));
    if (opened)
      session.run()->waitUntil([&] { return session.run()->feed().done(); });
  });
  if (!opened || session.run()->trace().steps.back().status != StepStatus::Ok)
    return makeError("{0} does not go through {1}", file, pipeline);
  return seconds;
}

llvm::Error measureChangedPass() {
  Scratch scratch;
  std::string file = scratch.write("400.mlir", generatedModule(400));
  std::string earlier = (llvm::StringRef(modelPipeline).rsplit(',').first + ",symbol-dce)").str();
  Session session;
  Row row{"change the last pass, 400 functions", "mlir-opt again", {}, {}, 5};
  auto ours = [&]() -> llvm::Expected<double> {
    if (llvm::Error error = secondsToTrace(session, file, earlier).takeError())
      return error;
    return secondsToTrace(session, file, modelPipeline);
  };
  auto theirs = [&] {
    return timed({"mlir-opt", file, std::string("--pass-pipeline=") + modelPipeline, "-o",
                  scratch.path("out")});
  };
  if (llvm::Error error = interleave(row, 3, ours, theirs))
    return error;
  if (session.run()->trace().steps.back().ir->text() != readFile(scratch.path("out")))
    return makeError("the changed pipeline does not give what mlir-opt gives");
  printRow(row);
  return llvm::Error::success();
}

llvm::Error measureOpeningAPass() {
  Scratch scratch;
  std::string file = scratch.write("400.mlir", generatedModule(400));
  Row row{"", "the pass's own time", {}, {}, 1 / 3.0};
  for (int round = 0; round < 3; ++round) {
    Session session;
    if (llvm::Error error = secondsToTrace(session, file, modelPipeline).takeError())
      return error;
    const std::vector<Step> &steps = session.run()->trace().steps;
    auto step = std::ranges::find(steps, "convert-to-llvm", &Step::name);
    const InsideRequest::Answer *inside = nullptr;
    row.ours.values.push_back(secondsOf([&] {
      inside =
          session.run()->await(InsideRequest{static_cast<uint32_t>(step - steps.begin())}).answer();
    }));
    row.theirs.values.push_back(step->seconds);
    if (!inside || inside->children.size() < 10'000)
      return makeError("convert-to-llvm has too few rewrites");
    row.job = formatText("open a pass of {0:N} rewrites", inside->children.size());
  }
  printRow(row);
  return llvm::Error::success();
}

llvm::Error measureLogs() {
  Scratch scratch;
  std::string small = writeLog(scratch, 15), large = writeLog(scratch, 150);
  auto browse = [](const std::string &log) {
    return [log] { return timed({"tilescope", "steps", log}); };
  };

  Row speed{"open a 150 MB log", "grep -c", {}, {}, 1 / 5.0},
      growth{"open a 150 MB log", "ours at 15 MB", {}, {}, 1 / 12.0};
  if (llvm::Error error = interleave(speed, 5, browse(large),
                                     [&] { return timed({"grep", "-c", "IR Dump", large}); }))
    return error;
  if (llvm::Error error = interleave(growth, 5, browse(large), browse(small)))
    return error;
  if (run({"tilescope", "show", large}).out !=
      run({"tilescope", "show", scratch.path("a.mlir"), "-p", modelPipeline}).out)
    return makeError("the log's last step is not the live run's");
  printRow(speed);
  printRow(growth);
  printRow({"  its private memory",
            "the log's size",
            {{peakMemory({"tilescope", "steps", large}, "RssAnon:")}},
            {{megabytesOf({large})}},
            1,
            "MB"});
  Words piped{"sh", "-c", R"(cat "$1" | "$0" steps -)", findProgram("tilescope"), large};
  printRow({"  the same through a pipe",
            "the log's size",
            {{peakMemory(piped, "RssAnon:")}},
            {{megabytesOf({large})}},
            2,
            "MB"});
  return llvm::Error::success();
}

Registered<Benchmark> recording({"record", measureAllRecordings}),
    changed({"change-pass", measureChangedPass}), opening({"inside", measureOpeningAPass}),
    logs({"log", measureLogs});

} // namespace
} // namespace tilescope
