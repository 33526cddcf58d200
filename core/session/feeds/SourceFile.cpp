#include "core/session/feeds/SourceFile.h"

#include "core/base/Error.h"
#include "core/model/Weights.h"
#include "core/text/Limits.h"
#include "core/text/PipelineMarks.h"
#include "core/text/Scanner.h"
#include "core/text/lit/RunLine.h"
#include "core/text/logs/EmbeddedIr.h"
#include "core/text/logs/PastedText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope {

static llvm::Expected<RunLine> chooseRunLine(SourceFile &file, llvm::StringRef text,
                                             const OpenOptions &options) {
  std::vector<RunLine> lines =
      readRunLines(text, llvm::sys::path::parent_path(file.program.source.name));
  for (const RunLine &line : lines)
    file.choice.runLines.push_back(line.problem.empty() ? line.pipeline : line.problem);
  uint32_t number = options.runLine.value_or(1);
  if (lines.empty() && !options.runLine)
    return RunLine();
  if (number < 1 || number > lines.size())
    return makeError("there is no RUN line {0}: {1} has {2}, and they count from 1", number,
                     file.program.source.name, lines.size());

  const RunLine &line = lines[number - 1];
  if (options.pipeline)
    return line;
  if (line.problem.empty())
    file.runLine = line.pipeline;
  else
    file.choice.notes.push_back("the RUN line is not used: " + line.problem);
  if (!line.problem.empty() && line.hasPasses)
    file.choice.reason = substituteReason;
  if (lines.size() > 1 && !options.runLine && !options.interactive)
    file.choice.notes.push_back(
        formatText("this is the first of {0} RUN lines; --run-line chooses another", lines.size()));
  return line;
}

static llvm::StringRef withoutComment(llvm::StringRef line) {
  llvm::StringRef rest = line;
  while (!rest.empty() && !rest.starts_with("//"))
    rest = rest.drop_front(std::max<size_t>(stringAt(rest).size(), 1));
  return line.drop_back(rest.size());
}

/// The first symbol that a chunk defines.
static std::string titleOf(llvm::StringRef chunk) {
  for (llvm::StringRef line : llvm::split(chunk, '\n')) {
    llvm::StringRef code = withoutComment(line);
    if (llvm::StringRef name = takeName<'@'>(code); !name.empty())
      return name.take_front(100).str();
  }
  return "";
}

static llvm::Expected<std::string> chooseChunk(SourceFile &file, llvm::StringRef text,
                                               llvm::StringRef marker, const OpenOptions &options) {
  if (marker.empty() && !options.chunk)
    return text.str();
  std::vector<llvm::StringRef> chunks = splitChunks(text, marker.empty() ? "// -----" : marker);
  uint32_t number = options.chunk.value_or(1);
  if (number < 1 || number > chunks.size())
    return makeError("there is no chunk {0}: {1} has {2}, and they count from 1", number,
                     file.program.source.name, chunks.size());
  if (chunks.size() > 1) {
    file.choice.chunk = number;
    llvm::append_range(file.choice.chunks, llvm::map_range(chunks, titleOf));
    if (!options.chunk && !options.interactive)
      file.choice.notes.push_back(
          formatText("this is the first of {0} chunks; --split chooses another", chunks.size()));
  }
  return withTrueLineNumbers(text, chunks[number - 1]);
}

/// The IR alone, where `text` has Markdown or a compiler's messages around it.
static std::optional<std::string> cutOutIr(SourceFile &file, llvm::StringRef text,
                                           const OpenOptions &options) {
  if (std::optional<CrashOutput> crash = findCrashOutput(text)) {
    if (!options.pipeline)
      file.asReported = importCrashOutput(*crash, file.program.source.name);
    file.choice.notes.emplace_back("the messages around the reproducer are left out");
    return std::move(crash->ir);
  }
  std::optional<FencedIr> fenced = findFencedIr(text);
  if (!fenced)
    return std::nullopt;
  if (fenced->blocks > 1)
    file.choice.notes.push_back(
        formatText("this is the first of {0} code blocks that hold IR", fenced->blocks));
  return std::move(fenced->ir);
}

llvm::Expected<SourceFile> readSourceFile(std::string name, llvm::StringRef bytes,
                                          const OpenOptions &options) {
  if (llvm::Error error = checkInputSize(name, bytes.size()))
    return error;
  std::optional<std::string> light = withStandIns(bytes);
  if (light)
    bytes = *light;
  if (llvm::Error error = checkSourceSize(name, bytes.size()))
    return error;
  bytes.consume_front("\xEF\xBB\xBF");
  std::string plain;
  if (!isBytecode(bytes) && (bytes.contains('\033') || !bytes.contains('\n')))
    bytes = plain = withoutColoursAndReturns(bytes);
  SourceFile file{{{std::move(name)}, {}, options.target, options.dialects}};
  file.pipeline = options.pipeline;
  Program &program = file.program;
  std::optional<std::string> ir = isBytecode(bytes) ? std::nullopt : cutOutIr(file, bytes, options);
  if (ir)
    bytes = *ir;
  if (bytes.trim().empty())
    return makeError("{0} is empty", program.source.name);
  if (llvm::Error error = checkSourceLimits(program.source.name, bytes))
    return error;
  static std::atomic<uint64_t> openings = 0;
  program.opening = ++openings;
  // In the window, the pipeline that the user edits may have come from the file.
  program.trust = options.trustFile                          ? Trust::File
                  : options.pipeline && !options.interactive ? Trust::Pipeline
                                                             : Trust::Nobody;
  if (isBytecode(bytes)) {
    program.source.bytes = bytes;
    return file;
  }

  llvm::Expected<RunLine> line = chooseRunLine(file, bytes, options);
  if (!line)
    return line.takeError();
  if (llvm::Error error =
          chooseChunk(file, bytes, line->splitMarker, options).moveInto(program.source.bytes))
    return error;
  program.dialects.allowUnregistered |= line->allowUnregistered;
  file.choice.entry = line->entry;
  if (line->verifyDiagnostics && !options.pipeline)
    file.expectations = readExpectations(program.source.bytes);
  return file;
}

} // namespace tilescope
