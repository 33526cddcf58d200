// libFuzzer's entry for the parsers that we wrote. `TILESCOPE_FUZZ` names the one to try.
#include "core/numerics/Npy.h"
#include "core/protocol/TraceFile.h"
#include "core/protocol/TraceJson.h"
#include "core/text/Limits.h"
#include "core/text/PipelineText.h"
#include "core/text/events/Journal.h"
#include "core/text/lit/LitTest.h"
#include "core/text/lit/RunLine.h"
#include "core/text/logs/EmbeddedIr.h"

#include "llvm/Support/Process.h"

#include <map>

using namespace tilescope;

/// Whatever opens must have a pass for each step, and be fit to save and open again.
static void useTrace(llvm::Expected<Trace> opened) {
  std::optional<Trace> trace = llvm::expectedToOptional(std::move(opened));
  if (!trace)
    return;
  std::optional<Trace> again = llvm::expectedToOptional(
      readTrace(llvm::MemoryBuffer::getMemBufferCopy(TraceWriter().finish(*trace))));
  if (trace->steps.size() != trace->program.passes.size() + 1 || !again ||
      again->steps.size() != trace->steps.size())
    std::abort();
  for (auto [step, saved] : llvm::zip(trace->steps, again->steps)) {
    if (step.ir && (!saved.ir || saved.ir->text() != step.ir->text()))
      std::abort();
    llvm::for_each(step.diagnostics, render);
  }
}

static void fuzzLog(llvm::StringRef bytes) {
  auto log = std::make_shared<DumpLog>();
  log->append(llvm::MemoryBuffer::getMemBufferCopy(bytes));
  llvm::Expected<Trace> trace = importLogWithEvents(log, "log");
  if (trace && trace->kept.contains(eventsKey))
    llvm::consumeError(Journal::read(trace->kept[eventsKey]).takeError());
  useTrace(std::move(trace));
  findFencedIr(bytes);
  if (std::optional<CrashOutput> output = findCrashOutput(bytes))
    useTrace(importCrashOutput(*output, "log"));
}

static void fuzzRunLine(llvm::StringRef bytes) {
  llvm::consumeError(checkSourceLimits("file", bytes));
  for (const RunLine &line : readRunLines(bytes)) {
    for (const PassSpec &pass :
         llvm::expectedToOptional(splitPipeline(line.pipeline)).value_or(std::vector<PassSpec>()))
      splitOptions(pass.options);
    if (!line.splitMarker.empty())
      withTrueLineNumbers(bytes, splitChunks(bytes, line.splitMarker).back());
  }
  for (const Expectation &expectation : readExpectations(bytes))
    expectation.matches({expectation.severity, "a message", {"file", expectation.line}});
}

static void fuzzTrace(llvm::StringRef bytes) {
  useTrace(readTrace(llvm::MemoryBuffer::getMemBufferCopy(bytes)));
  // Checksums keep mutations away from the records' contents, so those are also tried alone.
  if (std::optional<llvm::json::Object> fields = parseStoredObject(bytes)) {
    Trace trace;
    readProgramFields(*fields, trace);
    llvm::for_each(readStepFields(*fields).diagnostics, render);
  }
}

static void fuzzNpy(llvm::StringRef bytes) {
  if (std::optional<Tensor> tensor = llvm::expectedToOptional(parseNpy(bytes)))
    llvm::cantFail(parseNpy(npyBytes(*tensor)));
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const std::map<std::string, void (*)(llvm::StringRef)> parsers{
      {"log", fuzzLog}, {"run-line", fuzzRunLine}, {"trace", fuzzTrace}, {"npy", fuzzNpy}};
  static const auto parser =
      parsers.at(llvm::sys::Process::GetEnv("TILESCOPE_FUZZ").value_or("log"));
  parser({reinterpret_cast<const char *>(data), size});
  return 0;
}
