#include "core/session/Input.h"

#include "core/protocol/TraceFile.h"
#include "core/session/feeds/Decoder.h"
#include "core/session/feeds/DumpFolder.h"
#include "core/session/feeds/LiveFeed.h"
#include "core/session/feeds/LogStream.h"
#include "core/session/feeds/MappedFile.h"
#include "core/session/feeds/OptTool.h"
#include "core/text/events/EventStream.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <unistd.h>

namespace tilescope {
namespace {

using Buffer = std::shared_ptr<const llvm::MemoryBuffer>;

std::string nameOf(const OpenOptions &options) {
  return options.path == "-" ? "<stdin>" : options.path;
}

/// A `.mlir` file often starts with one header that was pasted along with its IR.
bool isLog(llvm::StringRef name, llvm::StringRef bytes) {
  llvm::StringRef first = isBytecode(bytes) ? "" : findDumpHeader(bytes);
  if (first.empty())
    return !isBytecode(bytes) && holdsEvents(bytes);
  bool readsAsComment = first.ltrim(" \t\xEF\xBB\xBF").starts_with("//") || first.contains('\033');
  return !withoutArchiveSuffix(name).ends_with(".mlir") || !readsAsComment ||
         !findDumpHeader(bytes, first.end()).empty();
}

ReadResult readSource(std::string name, llvm::StringRef bytes, const OpenOptions &options,
                      const Reading &reading) {
  llvm::Expected<SourceFile> file = readSourceFile(std::move(name), bytes, options);
  if (!file)
    return file.takeError();
  return options.optTool.empty() ? std::move(*file) : stepWithTool(*file, options, reading);
}

void applyOptions(Trace &trace, const OpenOptions &options) {
  Program &program = trace.program;
  bool allowUnregistered = program.dialects.allowUnregistered || !program.has(Capability::Passes);
  program.dialects = options.dialects;
  program.dialects.allowUnregistered |= allowUnregistered;
  program.trust = options.trustFile ? Trust::File : Trust::Nobody;
  if (options.target != Target())
    program.target = options.target;
}

/// A log of `After` dumps lacks its input, and the program that it is held to takes that place.
void supplyInput(Trace &trace, const OpenOptions &options) {
  if (!options.against || isBytecode(options.against->bytes) || trace.steps.front().ir ||
      trace.steps.front().broke() || trace.program.has(Capability::Passes))
    return;
  trace.steps.front() = {.name = "input",
                         .status = StepStatus::Ok,
                         .ir = std::make_shared<Snapshot>(options.against->bytes)};
}

/// The input of `trace`, for the pipeline in `options`.
ReadResult readInputOf(const Trace &trace, const OpenOptions &options, const Reading &reading) {
  const Source &source = trace.program.source;
  if (!source.bytes.empty())
    return readSource(source.name, source.bytes, options, reading);
  auto first = llvm::find_if(trace.steps, [](const Step &step) { return step.ir != nullptr; });
  if (first == trace.steps.end())
    return makeError("{0} holds no IR to run a pipeline on", source.name);
  return readSource(source.name, first->ir->text(), options, reading);
}

/// Steps that were made elsewhere; or, where the user gives a pipeline, their input.
ReadResult adoptSteps(llvm::Expected<Trace> trace, OpenOptions options, const Reading &reading) {
  if (!trace)
    return trace.takeError();
  applyOptions(*trace, options);
  // A saved run that stopped for want of trust is made again once it has that.
  bool refused = std::ranges::any_of(trace->steps, &Step::needsTrust);
  if (refused && options.trustFile && !options.pipeline && !trace->program.passes.empty())
    options.pipeline = pipelineText(trace->program.passes);
  if (!options.pipeline) {
    supplyInput(*trace, options);
    return std::move(*trace);
  }
  ReadResult result = readInputOf(*trace, options, reading);
  // The events are those of the pipeline that is being replaced.
  trace->kept.erase(eventsKey);
  auto handOn = [&](auto &next) {
    next.against = std::move(trace->against);
    next.findings = std::move(trace->findings);
    next.kept.merge(trace->kept);
  };
  if (result)
    std::visit(handOn, *result);
  return result;
}

ReadResult readBuffer(const Buffer &buffer, const OpenOptions &options, const Reading &reading) {
  if (isTraceFile(buffer->getBuffer())) {
    llvm::Expected<Trace> trace = readTrace(buffer);
    if (trace)
      adoptKeptEvents(*trace);
    return adoptSteps(std::move(trace), options, reading);
  }
  if (!isLog(nameOf(options), buffer->getBuffer()))
    return readSource(nameOf(options), buffer->getBuffer(), options, reading);
  auto log = std::make_shared<DumpLog>();
  log->append(buffer);
  return adoptSteps(importLogWithEvents(log, nameOf(options)), options, reading);
}

ReadResult readFile(const Buffer &stored, const OpenOptions &options, const Reading &reading) {
  llvm::Expected<Buffer> buffer = decodeBuffer(nameOf(options), stored);
  if (!buffer)
    return buffer.takeError();
  return readBuffer(*buffer, options, reading);
}

ReadResult readFolder(const OpenOptions &options, const Reading &reading) {
  llvm::Expected<std::shared_ptr<const DumpLog>> log = readDumpFolder(options.path);
  if (!log)
    return log.takeError();
  return adoptSteps(importLogWithEvents(*log, options.path), options, reading);
}

ReadResult readPipe(const OpenOptions &options, const Reading &reading) {
  std::string name = nameOf(options);
  int pipe = options.path == "-" ? dup(STDIN_FILENO)
                                 : open(name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (pipe < 0)
    return makeError("cannot read {0}: {1}", name, llvm::sys::StrError());
  llvm::scope_exit closePipe([&] { close(pipe); });

  LogStream stream(name);
  Outcome outcome =
      stream.read(pipe, reading.cancel, 0, [&](const std::shared_ptr<const DumpLog> &log) {
        if (std::optional<Trace> soFar =
                llvm::expectedToOptional(importLogWithEvents(log, name, false))) {
          applyOptions(*soFar, options);
          reading.publish(std::move(*soFar));
        }
      });
  std::shared_ptr<const DumpLog> log =
      std::holds_alternative<Failed>(outcome) ? nullptr : stream.log();
  if (log)
    return adoptSteps(importLogWithEvents(log, name), options, reading);
  if (llvm::Error error = toError(outcome, "reading " + name))
    return error;
  return readBuffer(llvm::MemoryBuffer::getMemBufferCopy(stream.bytes(), name), options, reading);
}

} // namespace

llvm::Expected<std::unique_ptr<TraceFeed>> openInput(Workers &workers, const OpenOptions &options,
                                                     const Trace *earlier) {
  std::string name = nameOf(options);
  // A worker keeps a plugin for good, and the user may have rebuilt it.
  if (!options.dialects.dialectPlugins.empty() || !options.dialects.passPlugins.empty())
    workers.dropIdle();
  auto inBackground = [&](const auto &read) {
    return makeReaderFeed(workers, options, "reading " + name,
                          [=](const Reading &reading) { return read(options, reading); });
  };

  Buffer buffer;
  if (options.text) {
    buffer = llvm::MemoryBuffer::getMemBufferCopy(*options.text, name);
  } else if (options.path == "-" || options.path == "/dev/stdin" ||
             llvm::sys::fs::get_file_type(options.path) == llvm::sys::fs::file_type::fifo_file) {
    return inBackground(readPipe);
  } else if (llvm::sys::fs::is_directory(options.path)) {
    return inBackground(readFolder);
  } else if (llvm::Error error = mapFile(options.path).moveInto(buffer)) {
    return error;
  }

  // IR of an ordinary size goes to a worker at once, and may take over from the earlier run.
  constexpr size_t quickBytes = 32 << 20;
  llvm::StringRef bytes = buffer->getBuffer();
  if (bytes.size() > quickBytes || !options.optTool.empty() || isTraceFile(bytes) ||
      isEncoded(bytes) || isLog(name, bytes))
    return inBackground(std::bind_front(readFile, buffer));
  llvm::Expected<SourceFile> file = readSourceFile(name, bytes, options);
  if (!file)
    return file.takeError();
  if (file->asReported)
    return inBackground(std::bind_front(readFile, buffer));
  return makeLiveFeed(workers, std::move(*file), options, earlier);
}

} // namespace tilescope
